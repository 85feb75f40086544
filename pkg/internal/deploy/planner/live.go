package planner

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// liveObjects reads each object of a release once, for all that one plan of it asks.
type liveObjects struct {
	Objects
	read map[manifest.Key]kube.Reading
}

// Get goes to the cluster only for an object that has not been read.
func (l liveObjects) Get(ctx context.Context, object kube.Object) (*unstructured.Unstructured, error) {
	if reading, known := l.read[object.Key()]; known {
		return reading.Live, reading.Err
	}
	return l.Objects.Get(ctx, object)
}

func (d *draft) objects() Objects { return liveObjects{d.cluster.Objects, d.readings} }

// readLive returns the live objects, with nil for one that does not exist or could not be read.
func (d *draft) readLive(ctx context.Context, objects []kube.Object) (live []*unstructured.Unstructured, err error) {
	if unread := d.unread(objects); len(unread) > 0 {
		d.remember(unread, d.cluster.Objects.ReadEach(ctx, unread, helm.ManagedByHelm))
	}
	live = make([]*unstructured.Unstructured, len(objects))
	for i, object := range objects {
		reading := d.readings[object.Key()]
		live[i] = reading.Live
		if err == nil {
			err = reading.Err
		}
	}
	return live, err
}

func (d *draft) unread(objects []kube.Object) []kube.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object kube.Object) bool {
		_, known := d.readings[object.Key()]
		return known || !object.Addressable()
	})
}

func (d *draft) remember(objects []kube.Object, readings []kube.Reading) {
	all := make(map[manifest.Key]kube.Reading, len(d.readings)+len(objects))
	maps.Copy(all, d.readings)
	for i, object := range objects {
		all[object.Key()] = readings[i]
	}
	d.readings = all
}

// past is what a release has deployed before.
type past struct {
	// manifests has one entry for each revision that may have left something in the cluster, oldest first.
	manifests []string
	// chart, version and commit are those of the last good revision.
	chart, version, commit string
}

func pastOf(history *storage.History) past {
	var p past
	for _, record := range history.SinceLastGood() {
		p.manifests = append(p.manifests, record.Manifest)
	}
	if good := history.LastGood(); good != nil {
		p.chart, p.version = good.Chart.Metadata.Name, good.Chart.Metadata.Version
		p.commit = history.ProvenanceOf(good.ID.Revision).Commit
	}
	return p
}

// rewritten is an object that is in the cluster already, and that a step writes again.
type rewritten struct {
	// stored is the newest version that a release has of it.
	stored, wanted kube.Object
	// arrives is set if that release is another.
	arrives bool
}

// findRewrites pairs the objects of the step's render with their stored versions.
// A manifest that cannot be parsed is an error elsewhere.
func (d *draft) findRewrites(parser kube.Parser) {
	d.rewrites = nil
	d.revisions = nil
	stored := map[manifest.Key]rewritten{}
	for _, stream := range d.past.manifests {
		objects, _ := parser.Stored(stream)
		revision := make(map[manifest.Key]manifest.Object, len(objects))
		for _, object := range objects {
			revision[object.Key()] = object.Object
			stored[object.Key()] = rewritten{stored: object}
		}
		d.revisions = append(d.revisions, revision)
	}
	for _, c := range d.Changes {
		if c.Arrives() && c.Before != nil {
			stored[c.Key] = rewritten{stored: kube.Object{Object: *c.Before}, arrives: true}
		}
	}
	if len(stored) == 0 {
		return
	}
	wanted, _ := parser.Wanted(d.Rendered.Manifest)
	for _, object := range kube.Distinct(wanted) {
		if pair, found := stored[object.Key()]; found && object.Addressable() {
			pair.wanted = object
			d.rewrites = append(d.rewrites, pair)
		}
	}
}

func (d *draft) toRewrite() []kube.Object {
	objects := make([]kube.Object, len(d.rewrites))
	for i, pair := range d.rewrites {
		objects[i] = pair.wanted
	}
	return objects
}

// readAll reads the objects that the drafts write again. Those of one cluster are read together, so that releases share lists.
func readAll(ctx context.Context, drafts []draft) []draft {
	read := slices.Clone(drafts)
	unread := make([][]kube.Object, len(read))
	kube.Parallel(len(read), func(i int) {
		if d := &read[i]; d.Writes() && !d.failed() && d.Rendered != nil && d.contents != nil {
			d.findRewrites(d.contents.parser)
			unread[i] = d.unread(d.toRewrite())
		}
	})
	byCluster := map[*Cluster][]int{}
	for i, d := range read {
		if len(unread[i]) > 0 {
			byCluster[d.cluster] = append(byCluster[d.cluster], i)
		}
	}
	var reading sync.WaitGroup
	for cluster, numbers := range byCluster {
		reading.Go(func() {
			var objects []kube.Object
			for _, i := range numbers {
				objects = append(objects, unread[i]...)
			}
			readings := cluster.Objects.ReadEach(ctx, objects, helm.ManagedByHelm)
			for _, i := range numbers {
				read[i].remember(unread[i], readings)
				readings = readings[len(unread[i]):]
			}
		})
	}
	reading.Wait()
	return read
}
