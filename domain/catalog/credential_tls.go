package catalog

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
)

func (c *compiler) tls(entry *TLSEntry, at position) *tls.Config {
	if entry == nil {
		return nil
	}
	// Some servers ask for the certificate only once they have seen the path.
	config := &tls.Config{Renegotiation: tls.RenegotiateOnceAsClient}
	switch {
	case *entry == TLSEntry{}:
		c.failf(at, "is empty; give certificate and key, or ca")
	case (entry.Certificate == "") != (entry.Key == ""):
		c.failf(at, "needs both certificate and key; add the other")
	case entry.Key != "":
		pair, err := tls.X509KeyPair(c.publicPEM(entry.Certificate, at.key("certificate")), []byte(c.fromEnvironment(entry.Key, at.key("key"))))
		if err != nil {
			c.failf(at.key("key"), "and certificate must be a matching pair in PEM, with no passphrase; a variable holds the text itself, not a file's name")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if entry.CA != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(c.publicPEM(entry.CA, at.key("ca"))) {
			c.failf(at.key("ca"), "holds no certificate in PEM; a variable holds the text itself, not a file's name")
		}
	}
	return config
}

func (c *compiler) publicPEM(written string, at position) []byte {
	if strings.Contains(written, "PRIVATE KEY") {
		c.failf(at, "holds a private key, which would be published; keep only the certificates here")
	}
	return []byte(c.expand(written, at))
}
