package guides

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// step is something that a guide tells its reader to do: a command or an edit.
type step any

type command struct {
	line   string
	output []string
	code   int
}

// edit replaces the text before, which must stand in the file once. Without that text it writes the whole file.
type edit struct{ path, before, after string }

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)\n```$")

func stepsOf(t *testing.T, page string) (steps []step) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		first, rest, _ := strings.Cut(block[2], "\n")
		path, namesFile := strings.CutPrefix(first, "# ")
		switch language := block[1]; {
		case language == "console":
			steps = append(steps, commandsOf(t, block[2])...)
		case (language == "yaml" || language == "sh") && namesFile:
			steps = append(steps, edit{path: path, after: rest + "\n"})
		case language == "diff" && namesFile:
			steps = append(steps, editOf(path, rest))
		}
	}
	return steps
}

func commandsOf(t *testing.T, block string) (steps []step) {
	parts := strings.Split("\n"+block, "\n$ ")
	if parts[0] != "" {
		t.Fatalf("this output has no command:%s", parts[0])
	}
	var last *command
	for _, part := range parts[1:] {
		lines := strings.Split(part, "\n")
		if lines[0] != "echo $?" {
			last = &command{line: lines[0], output: lines[1:]}
			steps = append(steps, last)
			continue
		}
		code, err := strconv.Atoi(strings.Join(lines[1:], ""))
		if err != nil || last == nil {
			t.Fatalf("%q needs a command above it and a number below it", part)
		}
		last.code = code
	}
	return steps
}

func editOf(path, diff string) edit {
	e := edit{path: path}
	for line := range strings.SplitSeq(diff, "\n") {
		text := line[min(1, len(line)):] + "\n"
		if !strings.HasPrefix(line, "+") {
			e.before += text
		}
		if !strings.HasPrefix(line, "-") {
			e.after += text
		}
	}
	return e
}

// varying is what differs from one run to the next, with what stands for it.
var varying = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:[\d.]+)?(Z| UTC|[+-]\d\d:\d\d)?`), "<time>"},
	{regexp.MustCompile(`\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4}`), "<time>"},
	{regexp.MustCompile(`commit [0-9a-f]{7,}`), "commit <hash>"},
	{regexp.MustCompile(`\b(\d+m)?\d+(\.\d+)?(ms|s|m)\b`), "<duration>"},
	{regexp.MustCompile(`(run |"run": "|  )[a-z2-7]{12}($|[ ,.:"])`), "$1<run>$2"},
	{regexp.MustCompile(`\b(api|web)-[a-z0-9]{6,10}-[a-z0-9]{5}\b`), "<pod>"},
	{regexp.MustCompile(`alice@[\w.-]+`), "alice@<host>"},
	{regexp.MustCompile(`[ \t]+`), " "}, // The width of a column depends on all of the above.
}

func normalize(lines []string) (kept []string) {
	for _, line := range lines {
		for _, v := range varying {
			line = v.pattern.ReplaceAllString(line, v.with)
		}
		line = strings.TrimSpace(line)
		if line != "" {
			kept = append(kept, line+"\n")
		}
	}
	return kept
}

// shows reports whether the lines of a guide are the output, but for what varies and what "..." leaves out.
func shows(shown []string, output string) bool {
	pattern := regexp.QuoteMeta(strings.Join(normalize(shown), ""))
	pattern = regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(pattern, `(?:.*\n)*`)
	pattern = strings.ReplaceAll(pattern, `\.\.\.`+"\n", `.*\n`)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(strings.Join(normalize(strings.Split(output, "\n")), ""))
}

func TestShownOutputMustBeTheRealOutput(t *testing.T) {
	const output = "first\napi  succeeded  0.3s\nlast, run k3v7q2mxw5ab\n"
	for shown, want := range map[string]bool{
		"first\napi succeeded 12s\nlast, run d4hn6tyc2rpe": true,
		"...\napi succeeded 1s\n...":                       true,
		"first\napi ...\n...":                              true,
		"first\nlast, run d4hn6tyc2rpe":                    false,
		"...\napi failed 1s\n...":                          false,
		"...\napi succeeded 1s\n...\nfirst\n...":           false,
		"first":                                            false,
		"":                                                 false,
	} {
		if got := shows(strings.Split(shown, "\n"), output); got != want {
			t.Errorf("shows(%q) = %v, want %v", shown, got, want)
		}
	}
}
