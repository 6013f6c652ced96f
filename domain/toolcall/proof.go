package toolcall

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/payload"
)

// prove adds the endpoint's credential to a message that is otherwise complete.
func (d *Draft) prove(m *Message, stamp Stamp) error {
	credential := d.Endpoint.Credential
	m.Hidden = credential.Hidden.With(stamp.Token)
	values := expression.Values{"secrets": credential.Secrets, "token": expression.Text(stamp.Token)}
	err := d.addFields(m, credential.Fixed, values)
	if err == nil && credential.Login != nil {
		err = d.addFields(m, credential.Login.Fields, values)
	}
	if err == nil && credential.Signature != nil {
		values["now"], values["nonce"] = expression.Moment(stamp.Now), expression.Text(stamp.Nonce)
		if values["request"], err = d.signable(m); err == nil {
			err = d.addFields(m, credential.Signature, values)
		}
	}
	if err == nil && credential.Webhook != nil {
		err = d.signAsWebhook(m, stamp)
	}
	if err != nil {
		return &BuildError{"credential " + credential.Name, err}
	}
	return nil
}

func (d *Draft) addFields(m *Message, fields []catalog.Field, values expression.Values) error {
	for _, field := range fields {
		text := field.Text
		if field.Value != nil {
			var err error
			if text, err = field.Value.Scalar(values); err != nil {
				return fmt.Errorf("%s: %w", field.Name, err)
			}
			if field.Secret() {
				m.hideDerived(text)
			}
		}
		if err := d.addField(m, field, text); err != nil {
			return err
		}
	}
	return nil
}

// hideDerived hides a value that was made from a secret, without its scheme if it has one. One that is very short
// is a flag of some kind, and hiding it would only damage results.
func (m *Message) hideDerived(value string) {
	const shortest = 8
	if scheme, rest, ok := strings.Cut(value, " "); ok && !strings.ContainsAny(scheme, "0123456789=") {
		value = rest
	}
	if len(value) >= shortest {
		m.Hidden = m.Hidden.With(value)
	}
}

func (d *Draft) addField(m *Message, field catalog.Field, text string) error {
	if !field.InQuery {
		value, err := d.headerValue(field.Name, text)
		m.setMapped(field.Name, value)
		return err
	}
	pair, err := payload.Pair(field.Name, text, d.Endpoint.Charset)
	pair = querySeparator(m.URL) + pair
	m.URL, m.Shown = m.URL+pair, m.Shown+pair
	return err
}

// signable is the variable request. Its strings hold the bytes that are sent, whatever the charset.
func (d *Draft) signable(m *Message) (expression.Value, error) {
	address, err := url.Parse(m.URL)
	if err != nil {
		return expression.Value{}, errors.New("the URL cannot be parsed")
	}
	fields := address.RawQuery
	if d.Endpoint.Format == payload.Form {
		fields += "&" + string(m.Body)
	}
	params, _ := url.ParseQuery(fields) // It returns all that it could read, and only fixed text can be malformed.
	return expression.Record(expression.Values{
		"method": expression.Text(m.Method), "host": expression.Text(address.Host),
		"path": expression.Text(cmp.Or(address.EscapedPath(), "/")), "query": expression.Text(address.RawQuery),
		"params": joined(params, ",", strings.Clone), "headers": joined(m.Header, ", ", strings.ToLower),
		"body": expression.Text(string(m.Body)),
	}), nil
}

func joined(fields map[string][]string, separator string, rename func(string) string) expression.Value {
	texts := make(map[string]string, len(fields))
	for name, values := range fields {
		texts[rename(name)] = strings.Join(values, separator)
	}
	return expression.Texts(texts)
}

// signAsWebhook gives only the write its command's id, since a receiver may drop an id that it has seen.
func (d *Draft) signAsWebhook(m *Message, stamp Stamp) error {
	id := stamp.Nonce
	if d.Kind == Write {
		id = d.request.Command.String()
	}
	signature, err := d.Endpoint.Credential.Webhook.Sign(id, stamp.Now, m.Body)
	m.set(webhooks.HeaderWebhookID, id)
	m.set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(stamp.Now.Unix(), 10))
	m.set(webhooks.HeaderWebhookSignature, signature)
	m.hideDerived(signature)
	return err
}
