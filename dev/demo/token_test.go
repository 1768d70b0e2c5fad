package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

// accounts imitates the service account routes of Grafana's documented API.
type accounts struct {
	password, token string
	made, tokens    int
	failedLogins    int
}

func (a *accounts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	if user == "admin" && password != a.password {
		a.failedLogins++
	}
	if password != map[string]string{"admin": a.password, "api_key": a.token}[user] {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	switch r.Method + " " + r.URL.Path {
	case "GET /api/serviceaccounts/search":
		fmt.Fprintf(w, `{"serviceAccounts": [%s]}`, strings.Repeat(`{"id": 7}`, a.made))
	case "POST /api/serviceaccounts":
		a.made++
		fmt.Fprint(w, `{"id": 7}`)
	case "POST /api/serviceaccounts/7/tokens":
		a.tokens++
		a.token = fmt.Sprint("token", a.tokens)
		fmt.Fprintf(w, `{"key": %q}`, a.token)
	default:
		http.NotFound(w, r)
	}
}

func TestTheWriterOutlivesAChangeOfTheAdminsPassword(t *testing.T) {
	const first = "p@ss/w#rd 100%"
	grafana := &accounts{password: first}
	server := httptest.NewServer(grafana)
	defer server.Close()
	file := filepath.Join(t.TempDir(), "token")
	start := func(want string) {
		t.Helper()
		got, err := withToken(t.Context(), server.URL, first, file)
		if err != nil || !strings.HasPrefix(got, "http://api_key:"+want+"@") || grafana.made != 1 || grafana.failedLogins > 0 {
			t.Fatalf("got %s and %v, with %+v", got, err, grafana)
		}
	}
	start("token1")
	grafana.token = "revoked"
	start("token2")
	grafana.password = "changed"
	start("token2")
}
