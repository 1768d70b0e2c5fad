package host

import (
	"cmp"
	"net/http"
	"slices"
)

func (s *Server) indexOf(uid string) int {
	return slices.IndexFunc(s.sources, func(source DataSource) bool { return source.UID == uid })
}

func (s *Server) source(uid string) (DataSource, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.indexOf(uid); i >= 0 {
		return s.sources[i], nil
	}
	return DataSource{}, refuse(http.StatusNotFound, "no data source has the uid %q", uid)
}

func (s *Server) listSources(w http.ResponseWriter, _ *http.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var shown []any
	for _, source := range s.sources {
		shown = append(shown, source.shown())
	}
	return answer(w, http.StatusOK, shown)
}

func (s *Server) getSource(w http.ResponseWriter, r *http.Request) error {
	source, err := s.source(r.PathValue("uid"))
	if err != nil {
		return err
	}
	return answer(w, http.StatusOK, source.shown())
}

// saveSource adds or replaces a data source, until the server stops.
func (s *Server) saveSource(w http.ResponseWriter, r *http.Request) error {
	var sent DataSource
	if err := decode(r, &sent); err != nil {
		return err
	}
	if err := sent.check(); err != nil {
		return err
	}
	uid := cmp.Or(r.PathValue("uid"), sent.UID)
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.indexOf(uid)
	if i < 0 {
		added := NewDataSource("", nil)
		added.UID = cmp.Or(uid, added.UID)
		i, s.sources = len(s.sources), append(s.sources, added)
	}
	s.sources[i] = sent.replacing(s.sources[i])
	return answer(w, http.StatusOK, map[string]any{"datasource": s.sources[i].shown()})
}
