import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0003_initial"),
        ("experiments", "0002_initial"),
        ("jobs", "0001_initial"),
        ("teams", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batches",
                to="teams.project",
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="batch",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="experiments",
                to="experiments.batch",
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="data",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="experiments",
                to="datasets.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="experiments",
                to="datasets.dataset",
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="experiments",
                to="teams.project",
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="experiment",
                to="jobs.run",
            ),
        ),
        migrations.AddField(
            model_name="experiment",
            name="test_data",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="test_experiments",
                to="datasets.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="application",
            name="experiment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="applications",
                to="experiments.experiment",
            ),
        ),
        migrations.AddField(
            model_name="savedrecipe",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="recipes",
                to="teams.project",
            ),
        ),
        migrations.AddField(
            model_name="sharelink",
            name="experiment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="links",
                to="experiments.experiment",
            ),
        ),
    ]
