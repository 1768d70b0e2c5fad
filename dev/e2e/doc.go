// Package e2e tests the product as a user meets it: the built back end behind Grafana's routes, the demo with its
// dashboards and alert rules, the docs' examples, and the files that Grafana and Docker read.
package e2e
