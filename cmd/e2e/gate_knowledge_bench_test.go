package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// knowledgePage is about 1 KB, half in each language, with words as unevenly used as in real text. Every page has
// the common words, and only one has its number.
func knowledgePage(random *rand.Zipf, number int) string {
	var page strings.Builder
	fmt.Fprintf(&page, "The doctor in room r%d treats", number)
	for range 80 {
		fmt.Fprintf(&page, " w%d", random.Uint64())
	}
	page.WriteString(".\n\n# 介绍\n\n医生擅长")
	for range 150 {
		page.WriteRune(0x5000 + rune(random.Uint64()%3000))
	}
	return page.String()
}

// BenchmarkRetrieval goes through the API, on tables that are never analysed or vacuumed.
func BenchmarkRetrieval(b *testing.B) {
	for _, documents := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(documents), func(b *testing.B) {
			config := harness.NewConfig(b, knowledgeCatalog)
			n := config.Start(b)
			conn := harness.Connect(b, config.Database)
			defer conn.Close(b.Context())
			for _, table := range []string{"index_builds", "index_documents", "index_postings"} {
				harness.Must(conn.Exec(b.Context(), "alter table countersign."+table+" set (autovacuum_enabled = off)"))(b)
			}
			random, began := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 10, 20_000), time.Now()
			for i := range documents {
				harness.Must(n.As(operatorSecret).PutDocument(b.Context(), fmt.Sprint(i), knowledgePage(random, i)))(b)
			}
			b.Log("a put took", time.Since(began)/time.Duration(documents))
			for _, question := range [][2]string{{"rare", "r77"}, {"common", "doctor"}, {"english", "What does the doctor in room r77 treat?"}, {"chinese", "王医生擅长什么"}} {
				b.Run(question[0], func(b *testing.B) {
					for b.Loop() {
						if found := harness.Must(knowledgeAsk(b, n.As(kioskSecret), question[1]))(b); len(found.Passages) == 0 {
							b.Fatal("nothing was found")
						}
					}
				})
			}
			b.Run("rebuild", func(b *testing.B) {
				for b.Loop() {
					harness.Must(n.As(operatorSecret).RebuildIndex(b.Context()))(b)
				}
			})
		})
	}
}
