package charts

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// servesAll reads pins as helmfile does: the first within the range counts.
func servesAll(pins []Pin, uses []LockUse) bool {
	return !slices.ContainsFunc(uses, func(use LockUse) bool {
		first := slices.IndexFunc(pins, func(pin Pin) bool { return isWithin(pin.Version, use.Ref) })
		return first < 0 || pins[first] != use.Pin
	})
}

func anyOrderServes(placed, left []Pin, uses []LockUse) bool {
	for i, pin := range left {
		if anyOrderServes(append(slices.Clip(placed), pin), slices.Concat(left[:i], left[i+1:]), uses) {
			return true
		}
	}
	return len(left) == 0 && servesAll(placed, uses)
}

func TestLockIsArrangedWheneverAnOrderExists(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	path := filepath.Join(t.TempDir(), "helmfile.lock")
	versions := []string{"1.0.0", "1.0.5", "1.1.0", "2.0.0"}
	ranges := []string{"", "^1", "~1.0", "1.1.0", ">=1.0.5", "^2", "<2.0.0"}
	conflicts := 0
	for range 200 {
		var uses []LockUse
		var pins []Pin
		for i, r := range random.Perm(len(ranges))[:1+random.IntN(4)] {
			within := slices.DeleteFunc(slices.Clone(versions), func(version string) bool { return !satisfies(version, ranges[r]) })
			pin := Pin{"app", "https://h.test", within[random.IntN(len(within))]}
			uses = append(uses, LockUse{Release: fmt.Sprint(i), Ref: spec.ChartRef{Version: ranges[r]}, Pin: pin, Moves: i == 0})
			pins = append(pins, pin)
		}
		got, err := newRun("").ArrangeLock(path, uses, false)
		if possible := anyOrderServes(nil, pins, uses); possible != (err == nil) || possible && !servesAll(got, uses) {
			t.Fatalf("%+v gives %v, %v", uses, got, err)
		}
		if err == nil {
			continue
		}
		conflicts++
		equal(t, "the way out", strings.Contains(err.Error(), "lockFilePath"), true)
		for i := range uses {
			uses[i].MayFollow = i > 0
		}
		got, err = newRun("").ArrangeLock(path, uses, false)
		if err != nil || !servesAll(got, uses[:1]) {
			t.Fatalf("%+v, where the others may follow, gives %v, %v", uses, got, err)
		}
	}
	equal(t, "some conflicts", conflicts > 10, true)
}
