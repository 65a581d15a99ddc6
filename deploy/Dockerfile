# From the repository's root: docker build -f deploy/Dockerfile -t voxkiln .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /image/voxkiln ./cmd/voxkiln
RUN mkdir -p /writable/tmp /writable/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /writable/ /
COPY --from=build /image/voxkiln /voxkiln
USER 65532:65532
# On its own, serve keeps everything in /data/voxkiln-data. It refuses this address without VOXKILN_TOKENS.
WORKDIR /data
ENV VOXKILN_LISTEN=:7420
EXPOSE 7420
ENTRYPOINT ["/voxkiln"]
CMD ["serve"]
