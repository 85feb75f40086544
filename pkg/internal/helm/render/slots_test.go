package render

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestHeaviestWaiterGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var limit priorityLimit
		var order []string
		for _, name := range []string{"a", "ccc", "bb", "d"} {
			go func() {
				limit.acquire(len(name))
				order = append(order, name)
				limit.release()
			}()
			synctest.Wait()
		}
		limit.release()
		synctest.Wait()
		if got := strings.Join(order, " "); got != "ccc bb a d" {
			t.Errorf("got %s", got)
		}
	})
}
