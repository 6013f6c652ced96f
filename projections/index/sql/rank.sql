-- BM25. The lateral joins fix the plan: each term's postings are counted and then read, by the primary key.
select d.id, d.version, hit.passage, hit.score
from countersign.index_builds b,
    lateral (
        select p.document, p.passage, sum(p.score) score
        from unnest(@terms::bigint[], @evidence::real[]) q(term, evidence),
            lateral (
                select ln(1 + (b.passages - count(*) + 0.5::float8) / (count(*) + 0.5::float8)) worth
                from countersign.index_postings where term = q.term and build = b.id
            ) t,
            lateral (
                select document, passage, weight * t.worth score
                from countersign.index_postings where term = q.term and build = b.id offset 0
            ) p
        group by p.document, p.passage
        -- A little over a half, to allow for rounding.
        having sum(q.evidence) > 0.501
        order by score desc, p.document, p.passage
        limit @limit
    ) hit,
    lateral (select id, version from countersign.index_documents where number = hit.document and build = b.id offset 0) d
where b.id = @build
order by hit.score desc, hit.document, hit.passage
