package action

import (
	"context"
	"errors"

	"github.com/helmright/helmright/pkg/internal/helm"
)

// inspect reads the wanted objects, and fails if one is somebody else's.
func (c *convergence) inspect(ctx context.Context) (err error) {
	if c.live, err = c.Objects.GetAll(ctx, c.wanted); err != nil {
		return err
	}
	var errs []error
	for i, object := range c.wanted {
		if _, known := c.past.good[object.Key()]; !known && c.live[i] != nil {
			errs = append(errs, helm.MayAdopt(c.ID, c.Options, object, c.live[i]))
		}
	}
	return errors.Join(errs...)
}
