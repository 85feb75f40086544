package gotmpl

import (
	"fmt"
	"math"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

// maxCounted bounds the lists that a template counts out. Sprig would build one of any length before anything is printed.
const maxCounted = 1_000_000

func checkCount(start, stop, step int) error {
	if step != 0 && (float64(stop)-float64(start))/float64(step) > maxCounted {
		return fmt.Errorf("the list would be longer than the limit of %d numbers", maxCounted)
	}
	return nil
}

// boundCounting replaces those of Sprig's functions whose result grows with a number.
func boundCounting(functions map[string]any) {
	untilStep, _ := functions["untilStep"].(func(start, stop, step int) []int)
	bounded := func(start, stop, step int) ([]int, error) {
		if err := checkCount(start, stop, step); err != nil {
			return nil, err
		}
		return untilStep(start, stop, step), nil
	}
	functions["untilStep"] = bounded
	functions["until"] = func(count int) ([]int, error) { return bounded(0, count, int(math.Copysign(1, float64(count)))) }
	functions["repeat"] = func(count int, text string) (string, error) {
		if text != "" && count > textfile.MaxSize/len(text) {
			return "", fmt.Errorf("the repeated text is %w", textfile.ErrTooLarge)
		}
		return strings.Repeat(text, count), nil
	}
}
