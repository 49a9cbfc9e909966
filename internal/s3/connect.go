package s3

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// attempts is how often a request is sent before its failure is returned.
const attempts = 4

// settings is what the environment says of the server.
type settings struct {
	endpoint, region    string
	key, secret, token  string
	file, profile, home string
}

func readSettings() settings {
	env := os.Getenv
	return settings{
		endpoint: cmp.Or(env("AWS_ENDPOINT_URL_S3"), env("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"),
		region:   cmp.Or(env("AWS_REGION"), env("AWS_DEFAULT_REGION")),
		key:      env("AWS_ACCESS_KEY_ID"), secret: env("AWS_SECRET_ACCESS_KEY"), token: env("AWS_SESSION_TOKEN"),
		file: env("AWS_SHARED_CREDENTIALS_FILE"), profile: env("AWS_PROFILE"), home: env("HOME"),
	}
}

// latest is the client for the settings last seen. It holds the connections and the buckets' regions.
var latest struct {
	sync.Mutex
	settings settings
	client   *minio.Core
}

// Object is an address on a server. The object need not exist.
type Object struct {
	Address
	client *minio.Core
}

// At returns the object or prefix that a URL names. It sends no request to the server.
func At(url string) (Object, error) {
	address, err := Parse(url)
	if err != nil {
		return Object{}, err
	}
	latest.Lock()
	defer latest.Unlock()
	if s := readSettings(); latest.client == nil || s != latest.settings {
		client, err := s.connect()
		if err != nil {
			return Object{}, err
		}
		latest.settings, latest.client = s, client
	}
	return Object{address, latest.client}, nil
}

// WithKey returns another object of the same bucket.
func (o Object) WithKey(key string) Object {
	o.Key = key
	return o
}

func (s settings) connect() (*minio.Core, error) {
	endpoint, err := url.Parse(s.endpoint)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL must be a URL such as https://HOST:PORT, without a path")
	}
	secure := endpoint.Scheme == "https"
	keys, err := s.credentials()
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(secure)
	if err != nil {
		return nil, err
	}
	return minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: secure, Region: s.region, Transport: transport, MaxRetries: attempts,
	})
}

func (s settings) credentials() (*credentials.Credentials, error) {
	if s.key != "" && s.secret != "" {
		return credentials.NewStaticV4(s.key, s.secret, s.token), nil
	}
	if s.key != "" || s.secret != "" {
		return nil, errors.New("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set")
	}
	keys := credentials.NewFileAWSCredentials(s.file, s.profile)
	// The library's error is left out, since it quotes a malformed line, which may hold a secret.
	if value, err := keys.GetWithContext(nil); err != nil || value.AccessKeyID == "" {
		return nil, fmt.Errorf("no S3 credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the profile %q in %s working ones",
			cmp.Or(s.profile, "default"), cmp.Or(s.file, "~/.aws/credentials"))
	}
	return keys, nil
}
