with gone as (
    delete from countersign.index_documents where build = $1 and id = $2 returning number, passages, terms
), unposted as (
    delete from countersign.index_postings
    where term = any ((select terms from gone)::bigint[]) and build = $1 and document = (select number from gone)
)
update countersign.index_builds b set documents = b.documents - 1, passages = b.passages - gone.passages
from gone where b.id = $1
