package ui

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/helmright/helmright/pkg/report"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitCase struct {
	Name     string        `xml:"name,attr"`
	Class    string        `xml:"classname,attr"`
	Time     string        `xml:"time,attr"`
	Failure  *junitOutcome `xml:"failure"`
	Error    *junitOutcome `xml:"error"`
	Skipped  *junitOutcome `xml:"skipped"`
	Output   string        `xml:"system-out,omitempty"`
	Warnings string        `xml:"system-err,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit gives a test case for each release, and one for an error that belongs to none.
func junit(r report.Report) (string, error) {
	classOf := func(environment string) string { return "helmright." + r.Command + "." + environment }
	suite := junitSuite{junitTotals: junitTotals{Name: "helmright " + r.Command}}
	name, seconds := namer(r), 0.0
	for _, release := range r.Releases {
		test := junitCase{
			Name: name(release), Class: classOf(cmp.Or(release.Environment, r.Environment)), Time: junitTime(release.Seconds),
			Output:   strings.TrimSpace(fmt.Sprintf("%s, %s. %s\n%s", release.Action, release.Result, release.Reason, release.Diff)),
			Warnings: strings.Join(release.Warnings, "\n"),
		}
		outcome := &junitOutcome{Message: strings.TrimSuffix(string(release.Result)+": "+why(release), ": "), Text: failure(release)}
		switch release.Result {
		case report.Failed:
			test.Failure, suite.Failures = outcome, suite.Failures+1
		case report.Cancelled:
			test.Error, suite.Errors = outcome, suite.Errors+1
		case report.Blocked, report.Suspended:
			test.Skipped, suite.Skipped = outcome, suite.Skipped+1
		case report.Succeeded, report.Unchanged, report.Planned:
		}
		suite.Cases, seconds = append(suite.Cases, test), seconds+release.Seconds
	}
	if r.Error != "" {
		outcome := &junitOutcome{Message: why(report.Release{Error: r.Error}), Text: r.Error}
		suite.Cases = append(suite.Cases, junitCase{Name: suite.Name, Class: classOf(r.Environment), Time: junitTime(0), Error: outcome})
		suite.Errors++
	}
	suite.Tests, suite.Time = len(suite.Cases), junitTime(seconds)
	text, err := xml.MarshalIndent(junitSuites{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	return xml.Header + string(text) + "\n", err
}

func junitTime(seconds float64) string { return strconv.FormatFloat(seconds, 'f', 3, 64) }
