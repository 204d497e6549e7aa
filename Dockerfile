# docker build --build-arg VERSION=1.0.0 -t lakesweep .
# docker build --target duckdb -t lakesweep:duckdb .      adds DuckDB, for the fallback chain and --check duckdb

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
# The flags are one on each line, and some hold spaces.
RUN --mount=type=cache,target=/root/.cache/go-build \
    export CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH && \
    echo ./cmd/... | cat cmd/release-flags.txt - | tr -s '\r\n' '\0' | \
    xargs -0 go build -ldflags "-s -w -X lakesweep/internal/cli.version=$VERSION" -o /out/

# DuckDB needs the C++ runtime.
FROM gcr.io/distroless/cc-debian12:nonroot AS duckdb
COPY --from=duckdb/duckdb:1.5.1 /duckdb /usr/local/bin/
COPY --from=build /out/ /usr/local/bin/
USER 65532:65532
CMD ["coordinator", "--help"]

# The last stage is the default: both programs and the CA certificates, with no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/ /usr/local/bin/
USER 65532:65532
CMD ["coordinator", "--help"]
