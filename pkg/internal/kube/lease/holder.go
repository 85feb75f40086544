package lease

import (
	"cmp"
	"crypto/rand"
	"os"
	"os/user"
	"strings"
)

// Holder is a run of helmright, as others should know it.
type Holder struct {
	// ID is unique to the run, and fit for a label's value.
	ID   string
	User string
	Host string
	// Job is the URL of the CI job, if there is one.
	Job string
}

// Self describes this run.
func Self() Holder {
	holder := Holder{
		ID:   strings.ToLower(rand.Text()[:12]),
		User: cmp.Or(os.Getenv("GITHUB_ACTOR"), os.Getenv("GITLAB_USER_LOGIN"), os.Getenv("USER")),
		Job: cmp.Or(os.Getenv("CI_JOB_URL"), os.Getenv("BUILD_URL"), os.Getenv("CIRCLE_BUILD_URL"),
			os.Getenv("BUILDKITE_BUILD_URL")),
	}
	if run := os.Getenv("GITHUB_RUN_ID"); run != "" {
		holder.Job = os.Getenv("GITHUB_SERVER_URL") + "/" + os.Getenv("GITHUB_REPOSITORY") + "/actions/runs/" + run
	}
	if holder.User == "" {
		if account, err := user.Current(); err == nil {
			holder.User = account.Username
		}
	}
	holder.Host, _ = os.Hostname() // it is only for people to read
	return holder
}

func (h Holder) String() string {
	name := cmp.Or(h.User, h.ID)
	if h.Host != "" {
		name += "@" + h.Host
	}
	if h.Job != "" {
		name += " (" + h.Job + ")"
	}
	return name
}
