-- A trace is listed once, at the first of its rows that matches.
with matching as not materialized (
    select * from countersign.activity
    where tenant = @tenant and at >= @from
        and (not @bySubject or subject = @subject) and (@device = '' or device = @device))
select at, position, trace, type, tool, device from matching m
where at <= @at and (at, position) < (@at, @position)
    and not exists (select from matching e where e.trace = m.trace and (e.at, e.position) < (m.at, m.position) offset 0)
order by at desc, position desc
limit @limit
