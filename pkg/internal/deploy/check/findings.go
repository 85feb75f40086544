package check

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
)

// namesShown is how many names a message lists before it counts the rest.
const namesShown = 5

// found returns one finding. hint may be empty.
func found(hint, format string, args ...any) []plan.Finding {
	return []plan.Finding{{Message: fmt.Sprintf(format, args...), Hint: hint}}
}

// fromMessages returns a finding for each message that is not empty.
func fromMessages(messages ...string) []plan.Finding {
	var findings []plan.Finding
	for _, message := range messages {
		if message != "" {
			findings = append(findings, plan.Finding{Message: message})
		}
	}
	return findings
}

func fromProblems(problems []plan.Problem, hint string) []plan.Finding {
	var findings []plan.Finding
	for _, problem := range problems {
		findings = append(findings, plan.Finding{Object: problem.Object, Message: problem.Message, Hint: hint})
	}
	return findings
}
