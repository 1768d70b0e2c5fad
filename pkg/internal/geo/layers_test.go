package geo

import (
	"sync"
	"testing"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/fault"
)

func TestALayersChangeHoldsWhenItsAnswerIsLost(t *testing.T) {
	cable := &localcassandra.Cable{Trigger: `"table":"features_`}
	s := storeThrough(t, localcassandra.Keyspace(t), cable)
	losingAnAnswer := func(change func()) {
		cable.Breaks.Store(1)
		if change(); cable.Breaks.Load() > 0 {
			t.Fatal("no answer was lost")
		}
	}

	losingAnAnswer(func() { write(t, s, "vans", at(t, "a", "POINT(16 48)")) })
	losingAnAnswer(func() { put(t, s, `{"name": "vans", "retention": "30d"}`) })
	expect(t, s, admin, "vans", where(t, "", ""), "a")

	losingAnAnswer(func() {
		if err := s.DeleteLayer(t.Context(), admin, "vans"); err != nil {
			t.Error(err)
		}
	})
	if _, err := s.Layer(t.Context(), "vans"); fault.KindOf(err) != fault.NotFound {
		t.Errorf("after the deletion: got %v", err)
	}
}

func TestANewLayerKeepsItsTableWhenAnotherServerChangesItAtOnce(t *testing.T) {
	keyspace := localcassandra.Keyspace(t)
	other, changed := storeIn(t, keyspace), make(chan error, 1)
	cable := &localcassandra.Cable{Trigger: `"table":"features_`, Meanwhile: sync.OnceFunc(func() {
		changed <- tryPut(t, other, admin, `{"name": "vans", "retention": "30d"}`)
	})}
	cable.Breaks.Store(1)
	write(t, storeThrough(t, keyspace, cable), "vans", at(t, "a", "POINT(16 48)"))
	if cable.Breaks.Load() > 0 {
		t.Fatal("no answer was lost")
	}
	if err := <-changed; err != nil {
		t.Fatal(err)
	}
	expect(t, other, admin, "vans", where(t, "", ""), "a")
}
