package web

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// headSize is how many of a body's first bytes tell whether it is a web page.
const headSize = 1024

var (
	markup = lazy.Regexp(`^\x{feff}?\s*<`)
	page   = lazy.Regexp(`(?is)^\x{feff}?\s*(<!--.*?-->\s*)*<(!doctype\s|\?xml\s|(html|head|body)[\s>])`)
)

// checkStatus refuses any answer but a whole file.
func checkStatus(response *http.Response) error {
	status := response.StatusCode
	if status == http.StatusOK {
		return nil
	}
	err := fmt.Errorf("the server answered %s%s", strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))), redirection(response))
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w; check the URL's user and password, or whether its signature has expired", err)
	case http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return passing{err}
	}
	return err
}

// redirection says for a message where an answer came from, if that is not the URL that was asked for.
func redirection(response *http.Response) string {
	if response.Request.Response == nil {
		return ""
	}
	return ", after a redirect to " + weburl.Name(response.Request.URL.String())
}

// decoded returns a body without its Content-Encoding, which a server may apply although it was asked not to.
func decoded(response *http.Response) (io.ReadCloser, error) {
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "gzip", "x-gzip":
		return gzip.NewReader(response.Body)
	case "zstd":
		decoder, err := zstd.NewReader(response.Body, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case "", "identity", "utf-8", "utf8", "binary", "aws-chunked": // Uploaders leave the last four on plain files.
		return io.NopCloser(response.Body), nil
	default:
		return nil, fmt.Errorf("the server sends it with the Content-Encoding %s, which is not supported", encoding)
	}
}

// copyContent writes the file that an answer holds, and returns its size.
func copyContent(to io.Writer, response *http.Response) (int64, error) {
	body, err := decoded(response)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	start, err := io.ReadAll(io.LimitReader(body, headSize))
	if err != nil {
		return int64(len(start)), err
	}
	// Scripts often call their CSV text/html, so the type alone proves nothing.
	if page().Match(start) || markup().Match(start) && strings.Contains(response.Header.Get("Content-Type"), "html") {
		return 0, errors.New("the server sent a web page in place of data" + redirection(response) +
			"; it may be an error, a login or a preview, so use the address of the raw file")
	}
	buffered := bufio.NewWriterSize(to, 256<<10)
	_, _ = buffered.Write(start) // Its failure stays for the next write.
	rest, err := io.Copy(struct{ io.Writer }{buffered}, body)
	if err == nil {
		err = buffered.Flush()
	}
	return int64(len(start)) + rest, err
}

// hasNoEnd reports whether only the closing of the connection ends a body, so that one which was cut short looks whole.
func hasNoEnd(response *http.Response) bool {
	encoding := strings.ToLower(response.Header.Get("Content-Encoding"))
	packed := strings.HasSuffix(encoding, "gzip") || encoding == "zstd"
	return response.ProtoMajor == 1 && response.ContentLength < 0 && len(response.TransferEncoding) == 0 && !packed
}
