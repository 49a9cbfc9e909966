package transport

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
)

// newSealer returns AES-GCM with a random nonce for each message.
func newSealer(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts something that is stored where others may read it. The label says what it belongs to, so that it cannot be
// passed off as another's.
func (k *Keys) Seal(plain []byte, label string) []byte {
	return k.sealer.Seal(nil, nil, plain, []byte(label))
}

// Unseal undoes Seal, given the same secret and label.
func (k *Keys) Unseal(sealed []byte, label string) ([]byte, error) {
	plain, err := k.sealer.Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return nil, errors.New("it was encrypted with another secret, or is damaged")
	}
	return plain, nil
}
