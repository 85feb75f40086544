package plan

import "github.com/helmright/helmright/pkg/internal/helm"

// noteApplyMethod tells reviewers of a switch between client-side and server-side apply.
func (b *stepBuilder) noteApplyMethod() error {
	options := b.Release.Options
	serverSide, err := helm.AppliesServerSide(options, b.Found)
	switch {
	case err != nil:
		return err
	case b.Found.Status.Gone() || serverSide == b.Found.ServerSide:
	case serverSide:
		b.noticef("revision %d was applied client-side; from this upgrade on, the release is applied server-side", b.Found.Revision)
	case options.Force:
		b.noticef("revision %d was applied server-side; since force: true replaces objects, the release is applied client-side from now on", b.Found.Revision)
	default:
		b.noticef("revision %d was applied server-side; from this upgrade on, the release is applied client-side", b.Found.Revision)
	}
	if options.ForceConflicts && !serverSide {
		b.noticef("forceConflicts has no effect, since the release is applied client-side")
	}
	return nil
}
