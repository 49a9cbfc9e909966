# From the repository's root: docker build -f deploy/Dockerfile -t reprise .
# docs/deploying.md says what of this has been checked.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /reprise ./cmd/reprise

# Python and pyarrow serve only the python operators. Install the packages that your code imports beside them.
FROM python:3.13-slim
RUN pip install --no-cache-dir pyarrow && useradd --uid 10001 --create-home reprise
COPY --from=build /reprise /usr/local/bin/reprise
USER 10001
WORKDIR /home/reprise
EXPOSE 7450/tcp 7450/udp
HEALTHCHECK --interval=10s --timeout=5s CMD ["reprise", "ready"]
ENTRYPOINT ["reprise"]
CMD ["node"]
