-- The test of the type's first part is that of a partial index, which no command enters.
select a.at, a.position, a.trace, a.type, (select meta from countersign.events e where e.position = a.position)
from countersign.activity a
where split_part(type, '.', 1) in ('security', 'access', 'erasure', 'legal_hold')
    and tenant = @tenant and (@type = '' or type = @type) and at <= @at and (at, position) < (@at, @position)
order by at desc, position desc
limit @limit
