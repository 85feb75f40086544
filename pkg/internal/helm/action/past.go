package action

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// past is what the revisions of a history, since the last good one, have said about each object.
type past struct {
	good  map[manifest.Key]kube.Object
	tried map[manifest.Key][]kube.Object
	// all has each object once, in the order of installing.
	all []kube.Object
}

// versions lists an object as the good revision and each later one had it.
func (p past) versions(key manifest.Key) []kube.Object {
	return append([]kube.Object{p.good[key]}, p.tried[key]...)
}

func readPast(reader kube.Parser, history *storage.History) (past, error) {
	p := past{good: map[manifest.Key]kube.Object{}, tried: map[manifest.Key][]kube.Object{}}
	for _, record := range history.SinceLastGood() {
		objects, err := reader.Stored(record.Manifest)
		if err != nil {
			return past{}, fmt.Errorf("revision %d: %w", record.ID.Revision, err)
		}
		for _, object := range objects {
			if record == history.LastGood() {
				p.good[object.Key()] = object
			} else {
				p.tried[object.Key()] = append(p.tried[object.Key()], object)
			}
		}
		p.all = append(p.all, objects...)
	}
	p.all = kube.Distinct(p.all)
	return p, nil
}
