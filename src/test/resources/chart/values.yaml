mode: live
service: true
claim: false
