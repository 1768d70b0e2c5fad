package track

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

// wander returns a track that drives, dawdles, stands and falls silent, close to 180°.
func wander(random *rand.Rand, count int) []Fix {
	fixes := make([]Fix, count)
	now, at, pace := int64(0), geom.XY{X: 179.999, Y: -17}, 0.0
	for i := range fixes {
		if random.IntN(15) == 0 {
			pace = []float64{0, 0.0001, 0.0003, 0.002}[random.IntN(4)]
		}
		now += int64(time.Second) * []int64{10, 30, 60, 60, 1000}[random.IntN(5)] / int64(1+random.IntN(3))
		at = geom.XY{X: math.Remainder(at.X+random.NormFloat64()*pace, 360), Y: at.Y + random.NormFloat64()*pace}
		fixes[i] = Fix{Time: now, At: at, ID: fmt.Sprint(i), Properties: feature.Properties{}.Append("note", strings.Repeat("x", random.IntN(40)*random.IntN(200)))}
	}
	return fixes
}

// plainMetres goes by the chord between two unit vectors.
func plainMetres(a, b geom.XY) float64 {
	return shape.OnSphere(a).Distance(shape.OnSphere(b)).Radians() * 6_371_008.8
}

func TestSteps(t *testing.T) {
	fixes := wander(rand.New(rand.NewPCG(1, 1)), 2000)
	crossings := 0
	for i, fix := range fixes {
		step, ok := StepTo(fixes, i, 500*time.Second)
		if want := i > 0 && fix.Time-fixes[i-1].Time <= 500e9; ok != want {
			t.Fatalf("fix %d has a step: %t, want %t", i, ok, want)
		} else if !ok {
			continue
		}
		metres, seconds := plainMetres(fixes[i-1].At, fix.At), float64(fix.Time-fixes[i-1].Time)/1e9
		if kmh, _ := step.KMH(); math.Abs(step.Metres-metres) > 1e-6 || step.Seconds() != seconds || math.Abs(kmh-metres/1000/(seconds/3600)) > 1e-6 {
			t.Fatalf("step %d is %+v at %v km/h, want %v m in %v s", i, step, kmh, metres, seconds)
		}
		if fix.At.X*fixes[i-1].At.X < 0 {
			crossings++
		}
	}
	if crossings == 0 {
		t.Error("no step crossed 180°")
	}
	if _, ok := (Step{From: 5, To: 5, Metres: 1}).KMH(); ok {
		t.Error("a step of no time has a speed")
	}
}

func TestStopsEqualAPlainSearch(t *testing.T) {
	total := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		fixes, metres, atLeast := wander(random, 300), 10+random.Float64()*90, time.Duration(random.IntN(30))*time.Minute
		var want []Stay
		for first := 0; first < len(fixes); first++ {
			last := first
			for last+1 < len(fixes) && plainMetres(fixes[first].At, fixes[last+1].At) <= metres {
				last++
			}
			if last > first && fixes[last].Time-fixes[first].Time >= int64(atLeast) {
				want, first = append(want, Stay{first, last}), last
			}
		}
		if got := slices.Collect(Stops(fixes, metres, atLeast)); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
		for _, stop := range want {
			if centre := Centre(fixes[stop.First : stop.Last+1]); math.Abs(centre.X) > 180 || plainMetres(centre, fixes[stop.First].At) > metres {
				t.Fatalf("seed %d: the stop %v is at %v", seed, stop, centre)
			}
		}
		total += len(want)
	}
	if total < 100 {
		t.Errorf("only %d stops were compared", total)
	}
}

func TestVisitsEqualAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	wkts := []string{"MULTIPOLYGON(((179.99 -17.02, 180 -17.02, 180 -16.98, 179.99 -16.98, 179.99 -17.02)), ((-180 -17.02, -179.99 -17.02, -179.99 -16.98, -180 -16.98, -180 -17.02)))"}
	for range 80 {
		x, y := math.Copysign(179.99-random.Float64()*0.03, random.NormFloat64()), -17.04+random.Float64()*0.08
		wkts = append(wkts, fmt.Sprintf("POLYGON((%[1]v %[2]v, %[3]v %[2]v, %[1]v %[4]v, %[1]v %[2]v))", x, y, x+0.01, y+0.02))
	}
	var polygons Polygons
	geometries := make([]geom.Geometry, len(wkts))
	for _, i := range random.Perm(len(wkts)) {
		var err error
		if geometries[i], err = shape.ParseWKT(wkts[i]); err != nil {
			t.Fatal(err)
		}
		if err := polygons.Add(t.Context(), &feature.Feature{ID: fmt.Sprintf("%03d", i), Geometry: geometries[i]}); err != nil {
			t.Fatal(err)
		}
	}
	fixes := wander(random, 1500)
	var want []Visit
	for polygon, g := range geometries {
		for i, fix := range fixes {
			if last := len(want) - 1; !geom.Intersects(g, fix.At.AsPoint().AsGeometry()) {
				continue
			} else if last >= 0 && want[last].Polygon == polygon && want[last].Last == i-1 {
				want[last].Last = i
			} else {
				want = append(want, Visit{Stay{i, i}, polygon})
			}
		}
	}
	got := slices.Collect(Visits(len(fixes), func(i int) []int { return polygons.Holding(fixes[i].At, nil) }))
	slices.SortStableFunc(got, func(a, b Visit) int { return a.Polygon - b.Polygon })
	if !slices.Equal(got, want) || len(want) < 30 {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestASetSortsWhatComesInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	want := map[string][]Fix{"a": wander(random, 500), "b": wander(random, 1), "": wander(random, 40)}
	var set Set
	for track, fixes := range want {
		for _, i := range random.Perm(len(fixes)) {
			if err := set.Add(t.Context(), track, fixes[i]); err != nil {
				t.Fatal(err)
			}
		}
	}
	got := map[string][]Fix{}
	err := set.Drain(t.Context(), func(track string, fixes []Fix) error { got[track] = slices.Clone(fixes); return nil })
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the fixes came back otherwise: %v", err)
	}
}

func TestLimits(t *testing.T) {
	until := func(want string, add func(i int) error) {
		t.Helper()
		var err error
		for i := 0; err == nil && i <= MaxTracks; i++ {
			err = add(i)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	var many, long Set
	until("more than 100000 tracks", func(i int) error { return many.Add(t.Context(), fmt.Sprint(i), Fix{}) })
	small, _ := budget.New(1<<20, 0, 0).Open(t.Context())
	until("MiB of memory", func(int) error { return long.Add(small, "a", Fix{}) })

	var polygons Polygons
	triangle, _ := shape.ParseWKT("POLYGON((0 0, 1 0, 0 1, 0 0))")
	until("more than 50000 polygons", func(int) error {
		return polygons.Add(t.Context(), &feature.Feature{Geometry: triangle})
	})
}
