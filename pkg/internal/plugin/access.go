package plugin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/store"
	"zerorow/pkg/internal/visibility"
)

// roles are Grafana's, each of which may do what those before it may.
var roles = []string{"None", "Viewer", "Editor", "Admin"}

// rank is -1 for an unknown role.
func rank(role string) int {
	return slices.IndexFunc(roles, func(known string) bool { return strings.EqualFold(known, role) })
}

// access is the settings that say who may do what. Grafana lets anyone who may
// query reach every route, so the plugin itself must refuse.
type access struct {
	AllowWrites    loose.Bool     `json:"allowWrites"`
	WriteRole      string         `json:"writeRole"`
	DeleteRole     string         `json:"deleteRole"`
	Authorizations authorizations `json:"authorizations"`
	// NoCache is read by Grafana Enterprise, whose caches would show one user's answers to another.
	NoCache loose.Bool `json:"disableGrafanaCache"`

	clearances []visibility.Clearance // all that a caller can have
}

// authorizations give callers their visibility labels.
type authorizations struct {
	Roles      map[string]loose.Strings `json:"roles"`
	Logins     map[string]loose.Strings `json:"logins"`
	Background loose.Strings            `json:"background"`
}

func (a *access) read(jsonData []byte) error {
	if err := loose.Decode(jsonData, a); err != nil {
		return err
	}
	a.WriteRole, a.DeleteRole = cmp.Or(a.WriteRole, "Editor"), cmp.Or(a.DeleteRole, "Admin")
	err := cmp.Or(checkRole("writeRole", a.WriteRole), checkRole("deleteRole", a.DeleteRole))
	for role := range a.Authorizations.Roles {
		err = cmp.Or(err, checkRole("authorizations.roles", role))
	}
	a.clearances = a.Authorizations.all()
	return err
}

func checkRole(setting, role string) error {
	if rank(role) < 0 {
		return fault.Invalid.Errorf("%s: unknown role %q: use Viewer, Editor or Admin", setting, role)
	}
	return nil
}

// right is what a route asks of its caller.
type right int

const (
	toRead right = iota
	toClearCache
	toWrite
	toDelete
)

// check says why user, who may be nil, lacks a right.
func (a *access) check(user *backend.User, needed right) error {
	least, setting := a.WriteRole, "writeRole"
	if needed == toDelete {
		least, setting = a.DeleteRole, "deleteRole"
	}
	switch {
	case needed == toRead:
		return nil
	case needed == toClearCache: // which changes nothing in Cassandra
		if !loggedIn(user) || rank(user.Role) < rank("Editor") {
			return fault.Forbidden.Errorf("clearing the cache takes the role Editor")
		}
	case !bool(a.AllowWrites):
		return cassandra.ErrReadOnly
	case !loggedIn(user):
		return fault.Forbidden.Errorf("changes take a login: use a service account's token")
	case rank(user.Role) < rank(least):
		return fault.Forbidden.Errorf("this takes the role %s (the data source's %s), and yours is %s", least, setting, cmp.Or(user.Role, "None"))
	}
	return nil
}

// serverLogins are what Grafana itself runs alert rules and externally shared dashboards as, with the role Admin.
var serverLogins = []string{"grafana_scheduler", "service"}

// loggedIn reports whether user is a person or a service account.
func loggedIn(user *backend.User) bool {
	if user == nil || user.Login == "" {
		return false
	}
	return !slices.Contains(serverLogins, user.Login) || rank(user.Role) != rank("Admin")
}

// clearance returns the visibility labels that user holds.
func (a *access) clearance(user *backend.User) visibility.Clearance {
	if !loggedIn(user) {
		return visibility.NewClearance(a.Authorizations.Background...)
	}
	return a.Authorizations.of(user.Role, a.Authorizations.Logins[user.Login])
}

// of returns the clearance of a user who has a role, and labels of their own.
func (a *authorizations) of(role string, own []string) visibility.Clearance {
	words := slices.Clone(own)
	for name, labels := range a.Roles {
		if rank(name) == rank(role) {
			words = append(words, labels...)
		}
	}
	return visibility.NewClearance(words...)
}

// all returns the clearance of the background, and of each login in each role.
func (a *authorizations) all() []visibility.Clearance {
	clearances := []visibility.Clearance{visibility.NewClearance(a.Background...)}
	for _, role := range roles {
		clearances = append(clearances, a.of(role, nil))
		for _, own := range a.Logins {
			clearances = append(clearances, a.of(role, own))
		}
	}
	return clearances
}

func (a *access) caller(user *backend.User) store.Caller {
	return store.Caller{Clearance: a.clearance(user), MayDelete: a.check(user, toDelete) == nil, Others: a.clearances}
}
