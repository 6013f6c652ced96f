# Build from the repository's root: docker build -f docs/deploy/Dockerfile -t countersign .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -tags timetzdata -o /countersign ./cmd/countersign && mkdir /data

# The image has no Postgres, so it needs --database.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /countersign /countersign
COPY --from=build --chown=nonroot:nonroot /data /data
ENV COUNTERSIGN_DATA=/data COUNTERSIGN_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/countersign"]
CMD ["serve"]
