-- A stream loses its content from its start, so what is left never rests on less than its first event shows.
with batch as (
    select * from unnest($1::uuid[], $2::integer[]) b(stream, version)
), sealed as materialized (
    select e.* from batch b, lateral (
        select position, content is not null inline, content_digest from countersign.events
        where stream = b.stream and version <= b.version and key_id is not null offset 0) e
), blanked as (
    update countersign.events set content_digest = sha256(content), content = null
    where position = any(array(select position from sealed where inline)) and content is not null
), dropped as (
    delete from countersign.blobs where digest = any(array(select content_digest from sealed where not inline))
)
delete from countersign.overdue where stream = any($1) and version = ($2::integer[])[array_position($1, stream)]
