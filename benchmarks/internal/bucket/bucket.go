package bucket

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const region = "us-east-1"

// Server is a random prefix in a bucket. It must be closed.
type Server struct {
	address        *url.URL
	client         *minio.Client
	bucket, prefix string
	folders        int
	proxies        []*httptest.Server
}

// Open takes a server's address as http://KEY:SECRET@HOST:PORT/BUCKET.
func Open(address string) (*Server, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("an S3 server is named as http://KEY:SECRET@HOST:PORT/BUCKET")
	}
	s := &Server{address: parsed, bucket: strings.Trim(parsed.Path, "/"), prefix: strings.ToLower(rand.Text())}
	secret, _ := parsed.User.Password()
	options := minio.Options{Creds: credentials.NewStaticV4(parsed.User.Username(), secret, ""), Secure: parsed.Scheme == "https", Region: region}
	s.client, err = minio.New(parsed.Host, &options)
	return s, err
}

// NewFolder returns the s3:// URL of an empty folder.
func (s *Server) NewFolder() string {
	s.folders++
	return fmt.Sprintf("s3://%s/%s/%d", s.bucket, s.prefix, s.folders)
}

// Upload copies a file into a folder that NewFolder has given.
func (s *Server) Upload(ctx context.Context, folder, file string) error {
	_, err := s.client.FPutObject(ctx, s.bucket, path.Join(s.prefix, path.Base(folder), filepath.Base(file)), file, minio.PutObjectOptions{})
	return err
}

// Proxy starts a proxy that holds back each request for a time. It returns the variables that have Reprise use it.
func (s *Server) Proxy(delay time.Duration) []string {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: s.address.Scheme, Host: s.address.Host}) // It keeps the Host header, which is signed.
	forward.Transport = &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		forward.ServeHTTP(w, r)
	}))
	s.proxies = append(s.proxies, proxy)
	secret, _ := s.address.User.Password()
	return []string{
		"AWS_ENDPOINT_URL_S3=" + proxy.URL, "AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + s.address.User.Username(), "AWS_SECRET_ACCESS_KEY=" + secret, "AWS_SESSION_TOKEN=",
	}
}

// Close stops the proxies, and removes the folders as far as it can.
func (s *Server) Close(ctx context.Context) {
	for _, proxy := range s.proxies {
		proxy.Close()
	}
	for object := range s.client.ListObjects(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix + "/", Recursive: true}) {
		if object.Err == nil {
			_ = s.client.RemoveObject(ctx, s.bucket, object.Key, minio.RemoveObjectOptions{})
		}
	}
}
