with gone as (
    delete from countersign.index_builds where tenant = $1 and state = 'retired' returning id
), unlisted as (
    delete from countersign.index_documents where build = any (array(select id from gone))
)
delete from countersign.index_postings where build = any (array(select id from gone))
