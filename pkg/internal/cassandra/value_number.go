package cassandra

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// maxDigits bounds a number that a user types, since parsing one is quadratic.
const maxDigits = 10_000

func integerScalar(class string, size int, packed bool) *scalar {
	return &scalar{
		class: class, size: size, packed: packed, example: "42",
		text: varintText, integer: integer, number: varintNumber,
		parse: func(text string) ([]byte, bool) {
			n, err := strconv.ParseInt(text, 10, 8*size)
			return int64Bytes(n)[8-size:], err == nil
		},
	}
}

func int64Bytes(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

// integer reads big-endian two's complement of up to eight bytes.
func integer(value []byte) (int64, bool) {
	if len(value) == 8 {
		return int64(binary.BigEndian.Uint64(value)), true
	}
	if len(value) == 0 || len(value) > 8 {
		return 0, false
	}
	n := int64(int8(value[0]))
	for _, b := range value[1:] {
		n = n<<8 | int64(b)
	}
	return n, true
}

func bigInteger(value []byte) *big.Int {
	n := new(big.Int).SetBytes(value)
	if len(value) > 0 && value[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return n
}

func varintText(value []byte) string {
	if n, ok := integer(value); ok {
		return strconv.FormatInt(n, 10)
	}
	return bigInteger(value).String()
}

func varintNumber(value []byte) float64 {
	if n, ok := integer(value); ok {
		return float64(n)
	}
	nearest, _ := bigInteger(value).Float64()
	return nearest
}

// parseVarint gives the shortest form, as other clients do: a partition key is
// hashed by its bytes.
func parseVarint(text string) ([]byte, bool) {
	if len(text) > maxDigits {
		return nil, false
	}
	n, ok := new(big.Int).SetString(text, 10)
	if !ok {
		return nil, false
	}
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1)), true
	}
	value := n.Not(n).FillBytes(make([]byte, n.BitLen()/8+1))
	for i := range value {
		value[i] = ^value[i]
	}
	return value, true
}

// splitDecimal returns the parts of a decimal, which is unscaled / 10^scale.
func splitDecimal(value []byte) (unscaled []byte, scale int64) {
	if len(value) < 4 {
		return nil, 0
	}
	scale, _ = integer(value[:4])
	return value[4:], scale
}

func decimalNumber(value []byte) float64 {
	unscaled, scale := splitDecimal(value)
	var buffer [32]byte
	text := buffer[:0]
	if n, ok := integer(unscaled); ok {
		text = strconv.AppendInt(text, n, 10)
	} else {
		text = append(text, bigInteger(unscaled).String()...)
	}
	nearest, _ := strconv.ParseFloat(string(strconv.AppendInt(append(text, 'e'), -scale, 10)), 64)
	return nearest
}

// decimalText keeps trailing zeros, which are part of the value.
func decimalText(value []byte) string {
	const maxPlaces = 100 // a scale can ask for two thousand million zeros
	unscaled, scale := splitDecimal(value)
	text := varintText(unscaled)
	switch {
	case scale == 0:
		return text
	case scale < 0 || scale > maxPlaces:
		return text + "e" + strconv.FormatInt(-scale, 10)
	}
	digits := strings.TrimPrefix(text, "-")
	sign := text[:len(text)-len(digits)]
	digits = strings.Repeat("0", max(0, int(scale)+1-len(digits))) + digits
	point := len(digits) - int(scale)
	return sign + digits[:point] + "." + digits[point:]
}

var decimalSpelling = regexp.MustCompile(`^([+-]?\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,10}))?$`)

func parseDecimal(text string) ([]byte, bool) {
	parts := decimalSpelling.FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	unscaled, ok := parseVarint(parts[1] + parts[2])
	exponent, _ := strconv.ParseInt(parts[3], 10, 64)
	scale := int64(len(parts[2])) - exponent
	return append(int64Bytes(scale)[4:], unscaled...), ok && scale == int64(int32(scale))
}

// floatNumber widens by way of the shortest decimal, so that a stored 21.1
// stays 21.1 and does not pass an alert's threshold as 21.100000381.
func floatNumber(value []byte) float64 {
	var buffer [24]byte
	narrow := math.Float32frombits(binary.BigEndian.Uint32(value))
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], float64(narrow), 'e', -1, 32)), 64)
	return wide
}

func doubleNumber(value []byte) float64 { return math.Float64frombits(binary.BigEndian.Uint64(value)) }

func floatText(value []byte) string { return numberText(floatNumber(value)) }

func doubleText(value []byte) string { return numberText(doubleNumber(value)) }

func numberText(n float64) string {
	switch size := math.Abs(n); {
	case math.IsInf(n, 0):
		return strings.TrimPrefix(strconv.FormatFloat(n, 'g', -1, 64), "+") + "inity"
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(n, 'e', -1, 64)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func parseFloat(text string) ([]byte, bool) {
	n, err := strconv.ParseFloat(text, 32)
	return binary.BigEndian.AppendUint32(nil, math.Float32bits(float32(n))), err == nil
}

func parseDouble(text string) ([]byte, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return binary.BigEndian.AppendUint64(nil, math.Float64bits(n)), err == nil
}

// cutVint reads Cassandra's unsigned variable-length integer, whose leading one
// bits count the bytes that follow.
func cutVint(value []byte) (n uint64, rest []byte) {
	if len(value) == 0 {
		return 0, nil
	}
	more := min(bits.LeadingZeros8(^value[0]), len(value)-1)
	n = uint64(value[0] & (0xff >> more))
	for _, b := range value[1 : 1+more] {
		n = n<<8 | uint64(b)
	}
	return n, value[1+more:]
}

func appendVint(to []byte, n uint64) []byte {
	more := min(max(bits.Len64(n)-1, 0)/7, 8)
	value := binary.BigEndian.AppendUint64([]byte{0}, n)[8-more:]
	value[0] |= ^byte(0xff >> more)
	return append(to, value...)
}
