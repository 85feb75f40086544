package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Reading is what came of reading one object. With neither field set, the object does not exist.
type Reading struct {
	Live *unstructured.Unstructured
	Err  error
}

// worthListing is the number of objects of one collection above which a list costs the server less than reading each.
const worthListing = 8

// ReadEach is GetLabelled for the objects of many releases at once, and tells which of them could not be read.
func (r Reader) ReadEach(ctx context.Context, objects []Object, selector string) []Reading {
	listed := r.listCollections(ctx, objects, selector, worthListing)
	readings := make([]Reading, len(objects))
	Parallel(len(objects), func(i int) {
		readings[i].Live = listed[i]
		if listed[i] == nil {
			readings[i].Live, readings[i].Err = r.Get(ctx, objects[i])
		}
	})
	return readings
}
