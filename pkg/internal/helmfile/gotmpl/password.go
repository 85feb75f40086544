package gotmpl

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/crypto/scrypt"

	"github.com/helmright/helmright/pkg/internal/once"
)

// masterKeys holds the scrypt key of each pair of password and user, in memory only.
type masterKeys struct {
	keys once.Map[[2]string, []byte]
	// asked holds the pairs whose keys are known or under way.
	asked sync.Map
}

// scryptSlots bounds the keys that the process works on at once. Each takes a CPU and 32 MB.
var scryptSlots = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))

func (m *masterKeys) get(ctx context.Context, password, user string) ([]byte, error) {
	return m.keys.Do(ctx, [2]string{password, user}, func() ([]byte, error) {
		scryptSlots <- struct{}{}
		defer func() { <-scryptSlots }()
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		return scrypt.Key([]byte(password), scoped(user), 32768, 8, 2, 64)
	})
}

// standIn is what a rehearsal takes for a password.
const standIn = "rehearsed-password"

// prefetch gets the keys of a template going side by side, although the template asks for them one by one:
// at the first new key, a rehearsal runs through it and starts on each key without waiting.
func (r *render) prefetch(password, user string) {
	if strings.Contains(password+user, standIn) {
		return
	}
	keys := &r.engine.masterKeys
	switch _, known := keys.asked.LoadOrStore([2]string{password, user}, true); {
	case known:
	case r.rehearsal:
		go func() { _, _ = keys.get(r.ctx, password, user) }()
	case r.rehearse != nil:
		rehearse := r.rehearse
		r.rehearse = nil
		rehearse()
	}
}

// The constants of the Master Password algorithm. A test holds the result to Sprig's.
const passwordScope = "com.lyndir.masterpassword"

var passwordPatterns = map[string]string{
	"maximum": "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
	"long": "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv " +
		"CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv " +
		"CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno",
	"medium": "CvcnoCvc CvcCvcno",
	"short":  "Cvcn",
	"basic":  "aaanaaan aannaaan aaannaaa",
	"pin":    "nnnn",
}

var passwordAlphabets = map[byte]string{
	'C': "BCDFGHJKLMNPQRSTVWXYZ",
	'c': "bcdfghjklmnpqrstvwxyz",
	'v': "aeiou",
	'a': "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
	'n': "0123456789",
	'o': "@&%?,=[]_:-+*$#!'^~;()/.",
	'x': "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
}

// derivePassword gives what Sprig's does, but runs scrypt once for each password and user, not once a call.
func (r *render) derivePassword(counter uint32, style, password, user, site string) (string, error) {
	patterns := strings.Fields(passwordPatterns[style])
	if len(patterns) == 0 {
		return "cannot find password template " + style, nil
	}
	if r.prefetch(password, user); r.rehearsal {
		return standIn, nil
	}
	key, err := r.engine.masterKeys.get(r.ctx, password, user)
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(binary.BigEndian.AppendUint32(scoped(site), counter))
	seed := mac.Sum(nil)
	result := []byte(patterns[int(seed[0])%len(patterns)])
	for i, class := range result {
		alphabet := passwordAlphabets[class]
		result[i] = alphabet[int(seed[i+1])%len(alphabet)]
	}
	return string(result), nil
}

func scoped(name string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte(passwordScope), uint32(len(name))), name...)
}
