# Any image will do that has Go, a shell and CA roots.
ARG BUILDER=docker.io/library/golang:1.26

# Go cross-compiles, so an image for another platform needs no emulator.
FROM --platform=$BUILDPLATFORM $BUILDER AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
# What `reaper version` prints; the build does not see .git.
ARG VERSION
ARG COMMIT
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X main.version=$VERSION -X main.commit=$COMMIT" -o /reaper .

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
# The time zones are inside the binary, by way of time/tzdata.
COPY --from=build /reaper /reaper
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENTRYPOINT ["/reaper"]
