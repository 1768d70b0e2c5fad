# Cassandra, Grafana with the plugin, and the demo's data: docker compose up, then open http://localhost:3000.
name: zerorow

services:
  cassandra:
    image: cassandra:5.0
    environment:
      MAX_HEAP_SIZE: 2G
      HEAP_NEWSIZE: 512M
    ports:
      - 127.0.0.1:9042:9042
    volumes:
      - cassandra:/var/lib/cassandra
    healthcheck:
      test: [CMD, cqlsh, -e, SELECT release_version FROM system.local]
      interval: 10s
      timeout: 10s
      start_period: 3m

  grafana:
    build:
      context: .
      target: grafana
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-admin}
      # The tiles of Grafana's own default need an API key.
      GF_GEOMAP_DEFAULT_BASELAYER_CONFIG: '{"type": "osm-standard", "config": {}}'
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./provisioning:/etc/grafana/provisioning:ro
      - grafana:/var/lib/grafana
    depends_on:
      cassandra:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 5s
      start_period: 2m

  demo:
    build:
      context: .
      target: demo
    command: ["-grafana=http://grafana:3000", "-token=/var/lib/demo/token"]
    volumes:
      - demo:/var/lib/demo
    environment:
      ZEROROW_CASSANDRA: cassandra:9042
      # The admin's first password only makes a token, so it may be changed afterwards.
      GRAFANA_PASSWORD: ${GRAFANA_PASSWORD:-admin}
    # Grafana locks the admin out after five failed logins.
    restart: on-failure:3
    depends_on:
      grafana:
        condition: service_healthy

volumes:
  cassandra:
  grafana:
  demo:
