package transport

import (
	"cmp"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// ServerName is the one name in the cluster's certificate.
	ServerName = "reprise"
	// stretching is the number of PBKDF2 iterations. Anyone can see the certificate, so guessing a secret that a person
	// chose must be slow.
	stretching = 50_000
	// strongLength is the length below which a secret could be guessed all the same.
	strongLength = 16
)

// Keys holds the keys that are derived from a secret, but not the secret itself.
type Keys struct {
	// Gossip encrypts membership packets.
	Gossip []byte
	// Weak says that the secret is short.
	Weak        bool
	certificate tls.Certificate
	sealer      cipher.AEAD
}

// LoadKeys finds the secret: the one given, else the given file's, else that of REPRISE_SECRET, REPRISE_SECRET_FILE or
// the user's config folder. With create, a file that does not exist is made, with a random secret, for its owner alone.
func LoadKeys(secret, file string, create bool) (*Keys, error) {
	if file == "" {
		secret = cmp.Or(secret, os.Getenv("REPRISE_SECRET"))
		file = os.Getenv("REPRISE_SECRET_FILE")
	}
	secret = strings.TrimSpace(secret)
	if secret != "" {
		return deriveKeys(secret)
	}
	if file == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return nil, pb.Invalidf("no place for the cluster's secret (%v); set REPRISE_SECRET or --secret-file", err)
		}
		file = filepath.Join(config, "reprise", "secret")
	}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) && create {
		if err = createSecret(file); err == nil {
			text, err = os.ReadFile(file)
		}
	}
	secret = strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty", file)
	}
	if err != nil {
		return nil, pb.Invalidf("no secret for the cluster (%v); copy that file from the first node, or set REPRISE_SECRET or --secret-file", err)
	}
	return deriveKeys(secret)
}

// createSecret writes a new random secret. The file appears atomically and is never replaced, so nodes that start at
// the same time all read the same one.
func createSecret(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".secret-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), file); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func deriveKeys(secret string) (*Keys, error) {
	root, err := pbkdf2.Key(sha256.New, secret, []byte("reprise cluster secret 1"), stretching, sha256.Size)
	if err != nil {
		return nil, err
	}
	gossip, gossipErr := hkdf.Expand(sha256.New, root, "gossip", 32)
	seed, seedErr := hkdf.Expand(sha256.New, root, "tls", ed25519.SeedSize)
	sealing, sealingErr := hkdf.Expand(sha256.New, root, "stored", 32)
	if err := errors.Join(gossipErr, seedErr, sealingErr); err != nil {
		return nil, err
	}
	sealer, err := newSealer(sealing)
	if err != nil {
		return nil, err
	}
	// Everyone with the secret makes the same certificate, which is its own authority.
	key := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: ServerName}, DNSNames: []string{ServerName},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &Keys{
		Gossip: gossip, Weak: len(secret) < strongLength, sealer: sealer,
		certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf},
	}, err
}

// TLS returns the configuration of either end of a connection that speaks one of some protocols.
func (k *Keys) TLS(protocols ...string) *tls.Config {
	pool := x509.NewCertPool()
	pool.AddCert(k.certificate.Leaf)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{k.certificate}, NextProtos: protocols,
		RootCAs: pool, ServerName: ServerName, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert,
		SessionTicketsDisabled: true,
	}
}

// PEM returns the certificate and its private key, which is as good as the secret for reaching a node.
func (k *Keys) PEM() ([]byte, error) {
	key, err := x509.MarshalPKCS8PrivateKey(k.certificate.PrivateKey)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.certificate.Leaf.Raw})
	return append(certificate, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), err
}
