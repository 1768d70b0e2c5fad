package host

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

type dashboard struct {
	UID   string `json:"uid"`
	Title string `json:"title"`
	file  json.RawMessage
}

// dashboards reads the provisioned files anew, so that an edit shows at the next reload.
func (s *Server) dashboards() ([]dashboard, error) {
	paths, err := filepath.Glob(filepath.Join(s.root, "provisioning", "dashboards", "*.json"))
	if err != nil {
		return nil, err
	}
	dashboards := make([]dashboard, len(paths))
	for i, path := range paths {
		if dashboards[i].file, err = os.ReadFile(path); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(dashboards[i].file, &dashboards[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return dashboards, nil
}

func (s *Server) listDashboards(w http.ResponseWriter, _ *http.Request) error {
	dashboards, err := s.dashboards()
	if err != nil {
		return err
	}
	return answer(w, http.StatusOK, dashboards)
}

func (s *Server) getDashboard(w http.ResponseWriter, r *http.Request) error {
	dashboards, err := s.dashboards()
	if err != nil {
		return err
	}
	for _, dashboard := range dashboards {
		if dashboard.UID == r.PathValue("uid") {
			return answer(w, http.StatusOK, map[string]any{"dashboard": dashboard.file})
		}
	}
	return refuse(http.StatusNotFound, "no dashboard has the uid %q", r.PathValue("uid"))
}
