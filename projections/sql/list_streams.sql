select at, position, stream from countersign.activity
where type = @type and tenant = @tenant
    and (@state = '' or state = @state)
    and (not @own or subject = @subject and client = @client and user_ref = @user)
    and at <= @at and (at, position) < (@at, @position)
order by at desc, position desc
limit @limit
