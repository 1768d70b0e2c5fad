package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/internal/checkout"
	"zerorow/internal/dist"
)

// UserHeader chooses who a request comes from: a role such as "Viewer", "role:login", "shared" for an externally
// shared dashboard, or "none". The default is an Admin. An alert rule without a user runs as Grafana's scheduler.
const UserHeader = "X-Zerorow-User"

// maxBody is above what the plugin takes, so that the plugin's own refusal is the one seen.
const maxBody = 128 << 20

// Server serves Grafana's routes for a plugin, and the preview page.
type Server struct {
	URL string

	plugin *Plugin
	root   string
	http   *http.Server

	mu      sync.Mutex
	sources []DataSource
}

// Listen takes a port of 127.0.0.1, or a free one for port 0.
func Listen(port int) (net.Listener, error) {
	return net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
}

// Serve serves a plugin with one data source to begin with, until Close.
func Serve(listener net.Listener, plugin *Plugin, source DataSource) (*Server, error) {
	root, err := checkout.Root()
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), plugin: plugin, root: root, sources: []DataSource{source}}
	s.http = &http.Server{Handler: localOnly(http.MaxBytesHandler(s.routes(), maxBody)), ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It returns only when Close is called.
	return s, nil
}

// Resources returns the base URL of a data source's resource routes.
func Resources(grafanaURL, uid string) string {
	return grafanaURL + "/api/datasources/uid/" + uid + "/resources"
}

// Close stops serving, and leaves the plugin running.
func (s *Server) Close() error { return s.http.Close() }

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /api/ds/query", route(s.query))
	mux.Handle("/api/datasources/uid/{uid}/resources/{path...}", route(s.resource))
	mux.Handle("GET /api/datasources/uid/{uid}/health", route(s.health))
	mux.Handle("GET /api/datasources", route(s.listSources))
	mux.Handle("POST /api/datasources", route(s.saveSource))
	mux.Handle("GET /api/datasources/uid/{uid}", route(s.getSource))
	mux.Handle("PUT /api/datasources/uid/{uid}", route(s.saveSource))
	mux.Handle("GET /api/search", route(s.listDashboards))
	mux.Handle("GET /api/dashboards/uid/{uid}", route(s.getDashboard))
	mux.Handle("GET /api/user", route(getUser))
	mux.Handle("GET /metrics/plugins/"+dist.PluginID, route(s.metrics))
	assets := "/public/plugins/" + dist.PluginID + "/"
	mux.Handle(assets, http.StripPrefix(assets, http.FileServer(http.Dir(filepath.Join(s.root, "dist")))))
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join(s.root, "dev", "preview", "dist"))))
	return mux
}

// localOnly keeps other sites' pages out, since every caller is an Admin: they may neither post
// here, nor read through a DNS name of theirs that points here.
func localOnly(next http.Handler) http.Handler {
	return http.NewCrossOriginProtection().Handler(route(func(w http.ResponseWriter, r *http.Request) error {
		if name := (&url.URL{Host: r.Host}).Hostname(); name != "localhost" && name != "127.0.0.1" {
			return refuse(http.StatusForbidden, "open this page as localhost or 127.0.0.1")
		}
		next.ServeHTTP(w, r)
		return nil
	}))
}

// route answers a handler's error as Grafana does.
type route func(http.ResponseWriter, *http.Request) error

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := handle(w, r)
	if err == nil {
		return
	}
	refusal, ok := errors.AsType[*RefusalError](err)
	if !ok {
		refusal = &RefusalError{Status: http.StatusInternalServerError, Message: err.Error()}
	}
	_ = answer(w, refusal.Status, map[string]string{"message": refusal.Message}) // text always encodes
}

func refuse(status int, format string, args ...any) error {
	return &RefusalError{Status: status, Message: fmt.Sprintf(format, args...)}
}

func answer(w http.ResponseWriter, status int, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encoded) // fails only if the client has left
	return nil
}

func decode(r *http.Request, into any) error {
	if err := json.NewDecoder(r.Body).Decode(into); err != nil {
		return refuse(http.StatusBadRequest, "bad request body: %v", err)
	}
	return nil
}

func fromAlert(r *http.Request) bool { return r.Header.Get("FromAlert") == "true" }

func userOf(r *http.Request) *backend.User {
	choice := r.Header.Get(UserHeader)
	switch {
	case fromAlert(r) && (choice == "" || choice == "none"):
		return Scheduler
	case choice == "shared":
		return ServiceIdentity
	case choice == "none":
		return nil
	}
	role, login, named := strings.Cut(cmp.Or(choice, "Admin"), ":")
	if !named {
		login = strings.ToLower(role)
	}
	return &backend.User{Login: login, Role: role}
}

func getUser(w http.ResponseWriter, r *http.Request) error {
	user := cmp.Or(userOf(r), &backend.User{})
	return answer(w, http.StatusOK, map[string]string{"login": user.Login, "orgRole": user.Role})
}
