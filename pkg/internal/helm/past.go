package helm

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// past is what the revisions of a lineage have said about each object.
type past struct {
	good  map[manifest.Key]Object
	tried map[manifest.Key][]Object
	// all has each object once, in the order of installing.
	all []Object
}

// versions lists an object as the good revision and each later one had it.
func (p past) versions(key manifest.Key) []Object {
	return append([]Object{p.good[key]}, p.tried[key]...)
}

func readPast(reader Reader, history *History) (past, error) {
	p := past{good: map[manifest.Key]Object{}, tried: map[manifest.Key][]Object{}}
	for _, record := range history.lineage {
		objects, err := reader.Stored(record.Manifest)
		if err != nil {
			return past{}, fmt.Errorf("revision %d: %w", record.ID.Revision, err)
		}
		for _, object := range objects {
			if record == history.good {
				p.good[object.Key()] = object
			} else {
				p.tried[object.Key()] = append(p.tried[object.Key()], object)
			}
		}
		p.all = append(p.all, objects...)
	}
	p.all = Distinct(p.all)
	return p, nil
}
