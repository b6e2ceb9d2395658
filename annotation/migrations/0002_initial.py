import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
        ('matching', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='case',
            name='claimed_by',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='audititem',
            name='case',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='audit_items', to='annotation.case'),
        ),
        migrations.CreateModel(
            name='EvaluationMark',
            fields=[
                ('release', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='evaluation_mark', serialize=False, to='annotation.release')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='release',
            name='parent',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='annotation.release'),
        ),
        migrations.AddField(
            model_name='judgedpair',
            name='case',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='pairs', to='annotation.case'),
        ),
        migrations.AddField(
            model_name='judgedpair',
            name='profile',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='matching.profile'),
        ),
        migrations.AddField(
            model_name='judgement',
            name='case',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='judgements', to='annotation.case'),
        ),
        migrations.AddField(
            model_name='judgement',
            name='curator',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='judgements', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='audititem',
            name='judgement',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='audit_items', to='annotation.judgement'),
        ),
        migrations.AddField(
            model_name='answer',
            name='judgement',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='answers', to='annotation.judgement'),
        ),
        migrations.AddField(
            model_name='receipt',
            name='user',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='releasedlabel',
            name='release',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='labels', to='annotation.release'),
        ),
        migrations.AddField(
            model_name='skip',
            name='case',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='skips', to='annotation.case'),
        ),
        migrations.AddField(
            model_name='skip',
            name='curator',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='token',
            name='user',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['source', 'state', '-priority', 'academic', 'reason'], name='queue_order'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('claimed_by__isnull', False)), fields=['claimed_by'], name='claims'),
        ),
        migrations.AddConstraint(
            model_name='case',
            constraint=models.UniqueConstraint(fields=('academic', 'source'), name='one_case_per_source'),
        ),
        migrations.AddConstraint(
            model_name='judgedpair',
            constraint=models.UniqueConstraint(fields=('case', 'profile'), name='one_row_per_judged_pair'),
        ),
        migrations.AddIndex(
            model_name='judgement',
            index=models.Index(fields=['curator', 'made_at'], name='judgements_by_curator'),
        ),
        migrations.AddIndex(
            model_name='judgement',
            index=models.Index(fields=['purpose', 'case'], name='judgements_by_purpose'),
        ),
        migrations.AddConstraint(
            model_name='judgement',
            constraint=models.UniqueConstraint(condition=models.Q(('retired_at', None), ('undone_at', None)), fields=('case', 'curator_key'), name='one_live_judgement_per_curator'),
        ),
        migrations.AddConstraint(
            model_name='judgement',
            constraint=models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('curator_key', 'key'), name='applied_once'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(fields=('judgement', 'profile'), name='one_answer_per_profile'),
        ),
        migrations.AddConstraint(
            model_name='receipt',
            constraint=models.UniqueConstraint(fields=('user', 'key'), name='one_receipt_per_key'),
        ),
        migrations.AddConstraint(
            model_name='releasedlabel',
            constraint=models.UniqueConstraint(fields=('release', 'position'), name='one_label_per_position'),
        ),
        migrations.AddConstraint(
            model_name='skip',
            constraint=models.UniqueConstraint(fields=('curator', 'case'), name='one_skip_per_case'),
        ),
    ]
