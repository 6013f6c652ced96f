-- A trace is listed once, at the first of its rows that matches. Each "offset 0" has a row looked for by its trace alone.
-- A tool's row names no agent, so beside a tool or a state the agent may be in any row.
select at, position, trace, type from {newest}
where tenant = @tenant and (@device = '' or device = @device)
    and (@tool = '' or tool = @tool) and (@state = '' or state = @state) and (@rowAgent = '' or agent = @rowAgent)
    and not exists (
        select from (select * from countersign.activity where trace = a.trace offset 0) e
        where e.tenant = @tenant and e.at >= @from and (e.at, e.position) < (a.at, a.position)
            and (not @bySubject or e.subject = @subject) and (@device = '' or e.device = @device)
            and (@tool = '' or e.tool = @tool) and (@state = '' or e.state = @state) and (@rowAgent = '' or e.agent = @rowAgent))
    and (@agent = @rowAgent or exists (
        select from (select * from countersign.activity where trace = a.trace offset 0) e where e.tenant = @tenant and e.agent = @agent))
order by at desc, position desc
limit @limit
