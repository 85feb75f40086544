package spec

import "strings"

// Status is Helm's status of a release's newest revision, or Absent.
type Status string

// The statuses.
const (
	Absent          Status = "absent"
	Deployed        Status = "deployed"
	Failed          Status = "failed"
	Superseded      Status = "superseded"
	Unknown         Status = "unknown"
	Uninstalled     Status = "uninstalled"
	Uninstalling    Status = "uninstalling"
	PendingInstall  Status = "pending-install"
	PendingUpgrade  Status = "pending-upgrade"
	PendingRollback Status = "pending-rollback"
)

// InProgress reports whether somebody began to write the release and has not said that they are done.
func (s Status) InProgress() bool {
	return s == Uninstalling || strings.HasPrefix(string(s), "pending-")
}

// Gone reports whether the release has no objects.
func (s Status) Gone() bool { return s == Absent || s == Uninstalled }
