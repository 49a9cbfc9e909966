package database

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const mysqlConnectTimeout = 10 * time.Second

// errMySQLURL takes the place of errors that quote the URL, which may hold a password anywhere.
var errMySQLURL = errors.New("its URL is malformed; write mysql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in a part percent-encoded")

func newMySQL(address string) (*Database, error) {
	u, err := url.Parse(address)
	// An @ after the host means that a part of the password was taken for the host, which errors name.
	if err != nil || u.Opaque != "" || u.Fragment != "" || strings.Contains(u.EscapedPath()+u.RawQuery, "@") {
		return nil, errMySQLURL
	}
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	password, _ := u.User.Password()
	config.Passwd = cmp.Or(password, os.Getenv("MYSQL_PWD"))
	config.Timeout = mysqlConnectTimeout
	config.Logger = &mysql.NopLogger{}
	options := map[string]string{}
	for option, values := range u.Query() {
		options[strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(option))] = values[0]
	}
	if err := useMySQLOptions(config, cmp.Or(u.Hostname(), "localhost"), options); err != nil {
		return nil, err
	}
	return &Database{Name: serverName("mysql", config.User, config.Addr, config.DBName), engine: mysqlEngine{config}}, nil
}

// useMySQLOptions follows the options of MySQL's own URLs, whose names are in lower case and without - and _.
func useMySQLOptions(config *mysql.Config, host string, options map[string]string) error {
	secure := &tls.Config{ServerName: host}
	mode := "preferred"
	for option, value := range options {
		switch option {
		case "socket", "unixsocket":
			config.Net, config.Addr = "unix", value
		case "sslca":
			certificates, err := os.ReadFile(value)
			secure.RootCAs = x509.NewCertPool()
			if err != nil || !secure.RootCAs.AppendCertsFromPEM(certificates) {
				return fmt.Errorf("ssl-ca: %s cannot be read, or holds no certificate", value)
			}
			mode = "verify_identity"
		case "sslmode", "charset": // text always travels as UTF-8
		default:
			return errors.New("the options of a MySQL URL are ssl-mode, ssl-ca and socket")
		}
	}
	switch strings.ToLower(cmp.Or(options["sslmode"], mode)) {
	case "disabled":
		secure = nil
	case "preferred":
		secure.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, true
	case "required":
		secure.InsecureSkipVerify = secure.RootCAs == nil
	case "verify_identity":
	default:
		return errors.New("ssl-mode is DISABLED, PREFERRED, REQUIRED or VERIFY_IDENTITY")
	}
	config.TLS = secure
	return nil
}
