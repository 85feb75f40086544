package render

import "testing"

func TestLookupAfterTheRenderHasReturnedTakesNoSlot(t *testing.T) {
	var slot cpuSlot
	if err := slot.acquire(t.Context()); err != nil {
		t.Fatal(err)
	}
	lookups := 0
	slot.yieldDuring(t.Context(), func() { lookups++ })
	if !slot.held {
		t.Error("the slot was not taken back after a lookup")
	}
	slot.release()
	slot.yieldDuring(t.Context(), func() { lookups++ })
	if slot.held || lookups != 2 {
		t.Errorf("held is %t after %d lookups", slot.held, lookups)
	}
}
