package ingest

import (
	"fmt"
	"strings"
	"testing"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
)

func TestALongLineOfLineProtocolIsSkipped(t *testing.T) {
	body, err := post(t, "text/plain", "", "m "+strings.Repeat("a=1,", maxEntry/4)+"a=1\nm b=2\n")
	if err != nil || len(body.Series) != 1 || body.FirstSkipped != "line 1: it is over 1 MiB" {
		t.Errorf("got %+v and %v", body, err)
	}
}

func TestABodyPastALimitIsTooLarge(t *testing.T) {
	wide := func(columns int) string {
		header := []byte("time")
		for i := range columns - 1 {
			header = fmt.Appendf(header, ",c%d", i)
		}
		return string(header) + "\n"
	}
	var names []byte
	for i := range maxSeries + 1 {
		names = fmt.Appendf(names, "n%d,2025-01-31,1\n", i)
	}
	for phrase, text := range map[string]string{
		"100000 datapoints": "datapoint,time,value\n" + string(names),
		"6000000 readings":  wide(1001) + strings.Repeat("2025-01-31 10:00"+strings.Repeat(",1", 1000)+"\n", 6001),
		"16385 columns":     wide(16_385) + "2025-01-31,1\n",
		"40000000 cells":    wide(10_000) + strings.Repeat("2025-01-31,1\n", 4001),
		"line 2 is over":    "time,v\n" + strings.Repeat(",", 5<<20),
	} {
		if _, err := post(t, "text/csv", "", text); fault.KindOf(err) != fault.TooLarge || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %.200v, want %q", err, phrase)
		}
	}
}

func TestASecondLoggerIsNoticedHoweverLateItBegins(t *testing.T) {
	text := []byte("time,box,temp\n")
	for _, logger := range []string{"L1", "L2"} {
		for i := range 60_000 {
			text = fmt.Appendf(text, "%d,%s,20\n", 1738366200+i, logger)
		}
	}
	if _, err := post(t, "text/csv", "", string(text)); !strings.Contains(fmt.Sprint(err), "add series=box") {
		t.Errorf("got %v", err)
	}
}

func TestDatapointsReserveTheMemoryThatTheirBodyDoesNotShow(t *testing.T) {
	line := []byte("m,host=" + strings.Repeat("h", 900) + " a=1")
	for i := range 2000 {
		line = fmt.Appendf(line, ",f%d=1", i)
	}
	for size, fits := range map[int]bool{1 << 20: false, 16 << 20: true} {
		ctx, account := budget.New(size, 0, 0).Open(t.Context())
		if _, err := Readings(ctx, request("text/plain", nil, string(line))); (err == nil) != fits {
			t.Errorf("with %d bytes, got %v", size, err)
		}
		account.Close()
	}
}

func TestDeepJSONIsRefused(t *testing.T) {
	text := strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)
	if _, err := post(t, "application/json", "value=*", text); !strings.Contains(fmt.Sprint(err), "max depth") {
		t.Errorf("got %.200v", err)
	}
}

// Were the space skipped again for each item, these would outlast the tests' timeout.
func TestSpaceAfterABodyIsPassedOnce(t *testing.T) {
	const items, space = 200_000, 32 << 20
	body, err := post(t, "application/json", "datapoint=a", strings.Repeat(`{"value":1}`, items)+strings.Repeat(" ", space))
	if err != nil || body.Replaced != items-1 {
		t.Errorf("the readings gave %v", err)
	}
	features, err := tryFeatures(t, "", strings.Repeat(`{"type":"Feature","geometry":null}`, items)+strings.Repeat("\f", space))
	if err != nil || features.Empty != items {
		t.Errorf("the features gave %v", err)
	}
}

func TestNamesThatAreNoTextAreSkippedInLineProtocol(t *testing.T) {
	body, err := post(t, "text/plain", "", "K\xfcche t=1\nm W\xe4rme=1\nm,room=K\xfcche t=1\nm t=1,note=\"K\xfcche\"\n")
	if err != nil || len(body.Series) != 1 || body.Skipped["syntax"] != 3 || !strings.Contains(body.FirstSkipped, "charset") {
		t.Errorf("got %+v and %v", body, err)
	}
}
