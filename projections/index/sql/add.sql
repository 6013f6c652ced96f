with posted as (
    insert into countersign.index_postings (term, build, document, passage, weight)
    select term, @build, @number, passage, weight
    from unnest(@terms::bigint[], @places::integer[], @weights::real[]) p(term, passage, weight)
    order by term, passage
), listed as (
    insert into countersign.index_documents (id, build, number, version, passages, terms)
    values (@id, @build, @number, @version, @passages, array(select distinct unnest(@terms::bigint[])))
)
update countersign.index_builds set documents = documents + 1, passages = passages + @passages where id = @build
