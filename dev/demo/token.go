package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"
)

const (
	accountName = "zerorow-demo"
	tokenUser   = "api_key" // Grafana takes this user's password as a token
)

var errLoginRefused = errors.New("Grafana refused the login")

// withToken returns Grafana's URL with a service account's token as its login. It uses the admin's
// password only if the file holds no valid token. Grafana asks the admin for a new password at once,
// and would lock the admin out if the demo went on sending the old one.
func withToken(ctx context.Context, grafanaURL, adminPassword, file string) (string, error) {
	grafana, err := url.Parse(grafanaURL)
	if err != nil {
		return "", err
	}
	as := func(user, password string) string {
		grafana.User = url.UserPassword(user, password)
		return grafana.String()
	}
	if kept, err := os.ReadFile(file); err == nil {
		writerURL := as(tokenUser, string(kept))
		err := request(ctx, http.MethodGet, writerURL+"/api/serviceaccounts/search", nil, new(any))
		if !errors.Is(err, errLoginRefused) {
			return writerURL, err
		}
	}
	token, err := newToken(ctx, as("admin", adminPassword)+"/api/serviceaccounts")
	if err != nil {
		return "", fmt.Errorf("making the demo's token as the admin: %w", err)
	}
	return as(tokenUser, token), os.WriteFile(file, []byte(token), 0o600)
}

func newToken(ctx context.Context, accountsURL string) (string, error) {
	var account struct{ ID int }
	var found struct{ ServiceAccounts []struct{ ID int } }
	err := request(ctx, http.MethodGet, accountsURL+"/search?query="+accountName, nil, &found)
	switch {
	case err != nil:
	case len(found.ServiceAccounts) > 0:
		account = found.ServiceAccounts[0]
	default:
		err = request(ctx, http.MethodPost, accountsURL, map[string]string{"name": accountName, "role": "Admin"}, &account)
	}
	if err != nil {
		return "", err
	}
	var token struct{ Key string }
	err = request(ctx, http.MethodPost, fmt.Sprintf("%s/%d/tokens", accountsURL, account.ID), map[string]string{"name": time.Now().Format(time.RFC3339)}, &token)
	return token.Key, err
}

func request(ctx context.Context, method, target string, body map[string]string, into any) error {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // text always encodes
	}
	r, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	// With anonymous access on, a caller whose login fails may be taken for a visitor.
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return errLoginRefused
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s", method, r.URL.Path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}
