# The images of docker-compose.yml: Grafana with the plugin, and the writer of the demo's data.
ARG GRAFANA_VERSION=13.1.3

FROM node:22-slim AS frontend
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --no-audit --no-fund
COPY . .
RUN npm run build

FROM golang:1.26 AS backend
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags="-s -w" -o "/out/plugin/gpx_zerorow_linux_$(go env GOARCH)" ./pkg \
 && go build -trimpath -ldflags="-s -w" -o /out/demo ./dev/demo

FROM debian:stable-slim AS demo
COPY --from=backend /out/demo /usr/local/bin/demo
RUN install -d -o nobody /var/lib/demo
USER nobody
ENTRYPOINT ["demo"]

FROM grafana/grafana:${GRAFANA_VERSION} AS grafana
# Outside /var/lib/grafana, where a volume would hide a rebuilt plugin behind the first one.
ENV GF_PATHS_PLUGINS=/opt/plugins \
    GF_PLUGINS_ALLOW_LOADING_UNSIGNED_PLUGINS=zerorow-cassandra-datasource
COPY --from=frontend --chown=472:0 /src/dist /opt/plugins/zerorow-cassandra-datasource
COPY --from=backend --chown=472:0 /out/plugin /opt/plugins/zerorow-cassandra-datasource
