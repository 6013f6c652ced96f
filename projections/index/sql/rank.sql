-- BM25, in time that does not grow with the index. A term with more postings than the sample is common: the numbers
-- that its sample reaches say how common, and it is looked up only for a shortlist. The lateral joins fix the plan.
with sampled as materialized (
    select q.term, q.evidence, p.*
    from unnest(@terms::bigint[], @evidence::real[]) q(term, evidence),
        lateral (
            select document, passage, weight from countersign.index_postings
            where term = q.term and build = @build order by document, passage limit @sample::integer
        ) p
), weighed as materialized (
    select term, evidence, common, ln(1 + (b.passages - spread + 0.5) / (spread + 0.5)) worth
    from (select term, evidence, count(*) = @sample common, count(*)::float8 found, max(document) reach from sampled group by 1, 2) t,
        countersign.index_builds b,
        lateral (select case when common then least(b.passages, found * 2 ^ 31 / (reach + 1.0)) else found end spread) s
    where b.id = @build
), seen as materialized (
    select document, passage, sum(weight * worth order by term) score, sum(w.evidence) evidence,
        sum(weight * worth order by term) filter (where not common) rare_score, sum(w.evidence) filter (where not common) rare_evidence
    from sampled join weighed w using (term) group by 1, 2
), shortlist as (
    (select * from seen where rare_score is not null order by rare_score desc, document, passage limit @sample)
    union
    -- A little over a half, to allow for rounding.
    (select * from seen where evidence > 0.501 order by score desc, document, passage limit @sample / 10)
), commonest as materialized (
    select * from weighed where common order by term
)
select d.id, d.version, hit.passage, hit.score
from (
        select s.document, s.passage, coalesce(s.rare_score, 0) + coalesce(c.score, 0) score
        from shortlist s,
            lateral (
                select sum(p.weight * w.worth) score, sum(w.evidence) evidence
                from commonest w,
                    lateral (
                        select weight from countersign.index_postings
                        where term = w.term and build = @build and document = s.document and passage = s.passage offset 0
                    ) p
            ) c
        where coalesce(s.rare_evidence, 0) + coalesce(c.evidence, 0) > 0.501
        order by 3 desc, 1, 2
        limit @limit
    ) hit,
    lateral (select id, version from countersign.index_documents where number = hit.document and build = @build offset 0) d
order by hit.score desc, hit.document, hit.passage
