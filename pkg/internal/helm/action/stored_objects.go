package action

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// storedObjects is what the revisions of a history, since the last good one, have said about each object.
type storedObjects struct {
	// good holds the objects of the last good revision, and tried those of each revision after it.
	good  map[manifest.Key]kube.Object
	tried map[manifest.Key][]kube.Object
	// all has each object once, in the order of installing.
	all []kube.Object
}

// versions lists an object as the good revision and each later one had it.
func (s storedObjects) versions(key manifest.Key) []kube.Object {
	return append([]kube.Object{s.good[key]}, s.tried[key]...)
}

func readStored(parser kube.Parser, history *storage.History) (storedObjects, error) {
	s := storedObjects{good: map[manifest.Key]kube.Object{}, tried: map[manifest.Key][]kube.Object{}}
	for _, record := range history.SinceLastGood() {
		objects, err := parser.Stored(record.Manifest)
		if err != nil {
			return storedObjects{}, fmt.Errorf("revision %d: %w", record.ID.Revision, err)
		}
		for _, object := range objects {
			if record == history.LastGood() {
				s.good[object.Key()] = object
			} else {
				s.tried[object.Key()] = append(s.tried[object.Key()], object)
			}
		}
		s.all = append(s.all, objects...)
	}
	s.all = kube.Distinct(s.all)
	return s, nil
}
