// Package production holds the slow tests, which run the built plugin against servers of their own: a cluster that
// loses nodes, interrupted and racing requests, logins and TLS, proxies, a memory cap, and the release package.
// Run them with go tool mage testSlow.
package production
